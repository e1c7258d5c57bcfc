// The C API's calls that set a cursor up and talk to the loader.
#include <cmath>

#include "base/os/process.hpp"
#include "base/os/thread.hpp"
#include "runtime/api/boundary.hpp"
#include "runtime/api/handles.hpp"
#include "shm/mapping.hpp"

using namespace underfoot;

namespace {

/// Adding it to a z_ref of minus infinity gives no NaN, and to the largest double no overflow.
constexpr double kLargestAllowance = 1e290;

void post_disc(const uf_cursor& cursor) noexcept {
  CursorRecord& record = *cursor.record;
  record.disc_x.set(cursor.disc_centre.x);
  record.disc_y.set(cursor.disc_centre.y);
  record.disc_radius.set(cursor.disc_radius);
  record.disc_ticket.release(cursor.ticket);
}

bool is_disc(const uf_cursor& cursor) noexcept {
  return std::isfinite(cursor.disc_centre.x) && std::isfinite(cursor.disc_centre.y) &&
         cursor.disc_radius >= 0;
}

DiscState state_of_disc(const uf_cursor& cursor) noexcept {
  if (!is_disc(cursor)) return DiscState::loading;
  if (cursor.ticket == 0 || cursor.demand != nullptr) return DiscState::ready;
  const TerrainView& view = cursor.view;
  const DiscState pages = view.header->all_resident.acquire() != 0
                              ? DiscState::ready
                              : view.reports[cursor.index].state_of(cursor.ticket);
  if (pages != DiscState::ready || view.header->soil.stored.get() == 0) return pages;
  return view.rut_reports[cursor.index].state_of(cursor.ticket);
}

/// One round of a wait. True if the disc is resident; throws Error if waiting longer is of no use.
bool poll_disc(uf_cursor& cursor, double deadline) {
  const Host& host = *cursor.terrain->host;
  const auto fail = [&](Fault fault, const std::string& cause) {
    throw Error(fault, host.subject() + cause);
  };
  if (cursor.is_ending) {
    fail(Fault::loader_dead, "another thread closed the terrain or the cursor during the wait");
  }
  // Asked before the state, so that a loader's last answer is never overlooked.
  const bool alive = host.is_loader_alive();
  const DiscState state = state_of_disc(cursor);
  if (state == DiscState::ready) return true;
  if (state == DiscState::too_large &&
      cursor.view.rut_reports[cursor.index].state_of(cursor.ticket) == DiscState::too_large) {
    fail(Fault::memory, "the disc's ruts do not fit in this cursor's share of " +
                            size_text(cursor.ruts.soil.plan.bytes) +
                            "; ask for a smaller radius, or give the soil more memory");
  }
  if (state == DiscState::too_large) {
    const SegmentPlan& plan = cursor.view.header->plan;
    fail(Fault::memory, "the disc does not fit in this cursor's share of " +
                            size_text(plan.terrain_bytes + plan.cursor_bytes) +
                            "; ask for a smaller radius, or give the terrain more memory");
  }
  if (state == DiscState::damaged) {
    fail(Fault::bad_page, "a page in the disc is damaged; `underfoot verify` names it");
  }
  if (!alive) {
    fail(Fault::loader_dead, host.is_superseded() ? "now serves another terrain; attach again"
                                                  : "the loader is not running; start it again");
  }
  if (monotonic_seconds() >= deadline) {
    fail(Fault::timeout, "the disc was not loaded in time; wait longer, or see `underfoot status`");
  }
  if (state == DiscState::left_behind) ++cursor.ticket;
  // The record is open to every client, so the request is repeated in case one overwrote it.
  post_disc(cursor);
  return false;
}

/// While it lives, no other thread frees the cursor or its terrain.
class Waiting {
 public:
  explicit Waiting(uf_cursor& cursor) : cursor_(cursor) {
    cursor.waiting_process = os::process_id();
  }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() { cursor_.waiting_process = 0; }

 private:
  uf_cursor& cursor_;
};

}  // namespace

uf_result uf_cursor_create(uf_terrain* terrain, uf_cursor** out) {
  return guarded([&] {
    required(out, "uf_cursor_create", "out") = nullptr;
    *out = &required(terrain, "uf_cursor_create", "terrain").create_cursor();
  });
}

void uf_cursor_destroy(uf_cursor* cursor) {
  const os::Undisturbed undisturbed;
  if (cursor != nullptr) cursor->terrain->destroy_cursor(*cursor);
}

void uf_cursor_set_frame(uf_cursor* cursor, double x, double y, double z, double yaw_rad) {
  cursor->set_frame(x, y, z, yaw_rad);
}

void uf_cursor_set_allowance(uf_cursor* cursor, double metres) {
  // Unlike `>`, this comparison raises no exception for a NaN.
  cursor->allowance = std::isgreater(metres, 0) ? std::min(metres, kLargestAllowance) : 0;
}

double uf_cursor_allowance(const uf_cursor* cursor) {
  return cursor->allowance;
}

void uf_cursor_hint(uf_cursor* cursor, double x, double y, double vx, double vy) {
  const Point position = cursor->frame.placed(x, y), velocity = cursor->frame.turned(vx, vy);
  CursorRecord& record = *cursor->record;
  record.hint_x.set(position.x);
  record.hint_y.set(position.y);
  record.hint_vx.set(velocity.x);
  record.hint_vy.set(velocity.y);
  record.hints.release(record.hints.get() + 1);
}

void uf_cursor_prefetch(uf_cursor* cursor, double x, double y, double radius) {
  const Point centre = cursor->frame.placed(x, y);
  // A loop may ask on every tick. A new ticket each time would never be answered in time.
  const bool same = cursor->ticket != 0 && centre.x == cursor->disc_centre.x &&
                    centre.y == cursor->disc_centre.y && radius == cursor->disc_radius;
  if (!same || state_of_disc(*cursor) > DiscState::ready) {
    cursor->disc_centre = centre;
    cursor->disc_radius = radius;
    cursor->ticket = std::max(cursor->ticket, cursor->owner) + 1;
  }
  post_disc(*cursor);
}

int uf_cursor_ready(uf_cursor* cursor) {
  return state_of_disc(*cursor) == DiscState::ready ? 1 : 0;
}

uf_result uf_cursor_wait(uf_cursor* cursor, double x, double y, double radius, double timeout_s) {
  if (cursor == nullptr) return guarded([] { refuse_null("uf_cursor_wait", "cursor"); });
  const Waiting waiting(*cursor);
  double deadline = 0;
  bool ready = false;
  uf_result result = guarded([&] {
    uf_cursor_prefetch(cursor, x, y, radius);
    if (!is_disc(*cursor) || !(timeout_s >= 0)) {
      throw Error("uf_cursor_wait: x and y must be finite, and radius and timeout_s at least 0");
    }
    deadline = monotonic_seconds() + timeout_s;
    ready = poll_disc(*cursor, deadline);
  });
  while (result == UF_OK && !ready) {
    // A thread that is cancelled unwinds from this sleep, so it stands outside every guard.
    os::sleep_for(uf_cursor::kPollInterval);
    result = guarded([&] { ready = poll_disc(*cursor, deadline); });
  }
  return result;
}

uf_result uf_cursor_counters(const uf_cursor* cursor, uf_counters* out) {
  return guarded_in_real_time([&] {
    const CursorRecord& record = *required(cursor, "uf_cursor_counters", "cursor").record;
    write_sized(uf_counters{0, record.queries.get(), record.coarse.get(), record.outside.get(),
                            record.bad_input.get()},
                out, "uf_cursor_counters");
  });
}
