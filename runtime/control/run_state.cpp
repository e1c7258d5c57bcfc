#include "runtime/control/run_state.hpp"

#include <algorithm>

#include "format/database.hpp"
#include "shm/overlay_writer.hpp"
#include "shm/terrain_image.hpp"

namespace underfoot {

RunState::RunState(const Database& database)
    : database_(database), hazards_(std::make_unique<Hazards>(database)) {}

RunState::~RunState() = default;

void RunState::fit_to(const SegmentPlan& plan) {
  no_room_for_floods_ = no_room_for_floods(plan);
  no_room_for_earthworks_ = no_room_for_earthworks(plan);
  check_memory(*log_);
}

void RunState::fit_to(const TerrainView& view) {
  fit_to(view.header->plan);
}

void RunState::check_memory(const EventLog& log) const {
  if (no_room_for_floods_.empty() && no_room_for_earthworks_.empty()) return;
  // A flood that has been drained counts too, because an undo would bring it back.
  for (uint32_t index = 0; index < log.size(); ++index) check_memory(log.kind_at(index));
}

void RunState::check_memory(EventKind kind) const {
  if (kind != EventKind::flood && kind != EventKind::fire && !is_earthwork(kind)) return;
  const std::string& refusal = is_earthwork(kind) ? no_room_for_earthworks_ : no_room_for_floods_;
  if (!refusal.empty()) throw Error(Fault::memory, database_.path().string() + ": " + refusal);
}

void RunState::apply(TimedEvent timed, const Commit& commit) {
  check_memory(timed.event.kind);
  if (generation() >= kMaxEventsInRun) {
    throw Error(Fault::limit, "this run has had " + std::to_string(kMaxEventsInRun) +
                                  " events, which is the limit; start a new one");
  }
  timed.time = std::max(timed.time, last_time());
  // The event is logged first, because nothing may fail after the commit.
  log_->push_back(timed);
  try {
    hazards_->apply(timed.event, [&] {
      if (commit) commit(timed);
    });
  } catch (...) {
    log_->cut_to(generation() - 1);
    throw;
  }
}

void RunState::play(const Cue& cue, const Commit& commit) {
  try {
    apply(cue.timed, commit);
  } catch (const Error& error) {
    throw Error(error.fault(), cue.where + ": " + error.what());
  }
}

void RunState::restore(EventLog log, const std::string& name,
                       const std::function<bool()>& should_stop) {
  check_memory(log);
  const auto kept = std::make_shared<EventLog>(std::move(log));
  try {
    hazards_->restore(kept, should_stop);
  } catch (const Error& error) {
    throw Error(error.fault(), name + ": " + error.what());
  }
  log_ = kept;
}

void RunState::rehearse(const Cue& cue) {
  struct Accepted {};
  try {
    play(cue, [](const TimedEvent&) { throw Accepted{}; });
  } catch (const Accepted&) {
  }
}

void RunState::publish(const TerrainView& view) const {
  publish_overlay(view, hazards_->overlay(), generation());
}

void RunState::start_over() {
  router_.reset();
  hazards_ = std::make_unique<Hazards>(database_);
  log_ = std::make_shared<EventLog>();
}

HazardStatus RunState::status() {
  if (!head_) head_ = read_hazard_head(database_);
  const LeafGrid& grid = head_->grid;
  return {hazards_->totals(), grid.empty() ? 0 : database_.terrain().lattice.spacing(grid.level),
          head_->river_leaves > 0, hazards_->state_hash(), database_.lowest()};
}

}  // namespace underfoot
