// The C API's calls for events.
#include <algorithm>
#include <span>

#include "runtime/api/boundary.hpp"
#include "runtime/api/embedded_events.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/control/socket.hpp"
#include "runtime/events/event_members.hpp"

using namespace underfoot;

namespace {

Ask asker_of(uf_terrain* terrain, const char* call) {
  return required(terrain, call, "terrain").host->asker();
}

EmbeddedEvents& embedded_events_of(uf_terrain* terrain, const char* call) {
  Host& host = *required(terrain, call, "terrain").host;
  EmbeddedEvents* events = host.embedded_events();
  if (events == nullptr) {
    throw Error(host.subject() + "plays its own events, so " + call +
                " cannot; give the file to `underfoot serve --events`");
  }
  return *events;
}

Event event_from(const uf_event& given) {
  if (!is_event_kind(given.kind)) {
    throw Error("uf_event_apply: kind " + std::to_string(given.kind) +
                " is not a UF_EVENT_* value");
  }
  Event event{static_cast<EventKind>(given.kind)};
  // A number without its bit would be ignored in silence.
  const auto has = [&](uint32_t bit, const char* name, std::span<const double> numbers) {
    if ((given.given & bit) != 0) return true;
    if (std::ranges::all_of(numbers, [](double number) { return number == 0; })) return false;
    throw Error(std::string("uf_event_apply: `") + name +
                "` is set, but not its UF_GIVEN_* bit; add that to `given`");
  };
  if (has(UF_GIVEN_AT, "at", given.at)) event.at = Point{given.at[0], given.at[1]};
  if (has(UF_GIVEN_BOUNDS, "bounds", given.bounds)) {
    event.bounds = Box{given.bounds[0], given.bounds[1], given.bounds[2], given.bounds[3]};
  }
  if (has(UF_GIVEN_Z_RANGE, "z_range", given.z_range)) {
    event.z_range = {given.z_range[0], given.z_range[1]};
  }
  for (const EventNumber& number : kEventNumbers) {
    const double& value = given.*number.c_member;
    if (has(number.given, number.name, {&value, 1})) event.*number.member = value;
  }
  if (given.given != given_members(event)) {
    throw Error("uf_event_apply: `given` has a bit that is not a UF_GIVEN_* value");
  }
  if (given.id != nullptr) event.id = given.id;
  if (given.material != nullptr) event.material = given.material;
  if (given.line_points > kMaxRequestBytes / sizeof(Point)) {
    throw Error(Fault::limit, "uf_event_apply: `line_points` is far more than a barrier may have");
  }
  if (given.line_points > 0) required(given.line, "uf_event_apply", "line");
  for (size_t i = 0; i < given.line_points; ++i) {
    event.line.push_back({given.line[2 * i], given.line[2 * i + 1]});
  }
  return event;
}

/// Its pointers lead into `event`.
uf_event c_view_of(const Event& event) {
  const Point at = event.at.value_or(Point{});
  const Box box = event.bounds.value_or(Box{0, 0, 0, 0});
  const std::array<double, 2> range = event.z_range.value_or(std::array<double, 2>{});
  uf_event out{};
  out.kind = static_cast<int>(event.kind);
  out.given = given_members(event);
  out.id = event.id.empty() ? nullptr : event.id.c_str();
  out.material = event.material.empty() ? nullptr : event.material.c_str();
  std::memcpy(out.at, &at, sizeof out.at);
  std::memcpy(out.bounds, &box, sizeof out.bounds);
  std::memcpy(out.z_range, range.data(), sizeof out.z_range);
  for (const EventNumber& number : kEventNumbers) {
    out.*number.c_member = (event.*number.member).value_or(0);
  }
  out.line = event.line.empty() ? nullptr : &event.line.front().x;
  out.line_points = event.line.size();
  return out;
}

uf_hazards c_view_of(const HazardStatus& status) {
  const HazardTotals& totals = status.totals;
  uf_hazards out{.struct_size = 0,
                 .generation = totals.generation,
                 .floods = totals.floods,
                 .fires = totals.fires,
                 .patches = totals.patches,
                 .barriers = totals.barriers,
                 .wetness = totals.wetness,
                 .flooded_area = status.area_of(totals.flooded_leaves),
                 .burned_area = status.area_of(totals.burned_leaves),
                 .leaf_spacing = status.leaf_spacing,
                 .has_rivers = status.has_rivers ? 1 : 0,
                 .state_hash = {}};
  status.state_hash.copy(out.state_hash, sizeof out.state_hash - 1);
  return out;
}

}  // namespace

uf_result uf_event_apply(uf_terrain* terrain, const uf_event* event, uf_hazards* after) {
  return guarded([&] {
    constexpr const char* kCall = "uf_event_apply";
    if (!is_struct_size(required(event, kCall, "event").struct_size) ||
        (after != nullptr && !is_struct_size(after->struct_size))) {
      refuse_size(kCall);
    }
    const HazardStatus status =
        ask_to_apply(asker_of(terrain, kCall), event_from(read_sized(*event)));
    if (after != nullptr) write_sized(c_view_of(status), after, kCall);
  });
}

uf_result uf_hazards_get(uf_terrain* terrain, uf_hazards* out) {
  return guarded([&] {
    constexpr const char* kCall = "uf_hazards_get";
    write_sized(c_view_of(ask_for_hazards(asker_of(terrain, kCall))), out, kCall);
  });
}

uf_result uf_event_get(uf_terrain* terrain, uint32_t generation, uf_event* out, double* time_s) {
  return guarded([&] {
    constexpr const char* kCall = "uf_event_get";
    thread_local TimedEvent kept;
    kept = std::move(ask_for_events(asker_of(terrain, kCall), generation, 1).front());
    write_sized(c_view_of(kept.event), out, kCall);
    if (time_s != nullptr) *time_s = kept.time;
  });
}

uf_result uf_events_load(uf_terrain* terrain, const char* path) {
  return guarded([&] {
    constexpr const char* kCall = "uf_events_load";
    embedded_events_of(terrain, kCall).load(&required(path, kCall, "path"));
  });
}

uf_result uf_events_advance(uf_terrain* terrain, double time_s) {
  return guarded([&] { embedded_events_of(terrain, "uf_events_advance").advance_to_time(time_s); });
}

uf_result uf_events_advance_to_generation(uf_terrain* terrain, uint32_t generation) {
  return guarded([&] {
    embedded_events_of(terrain, "uf_events_advance_to_generation")
        .advance_to_generation(generation);
  });
}
