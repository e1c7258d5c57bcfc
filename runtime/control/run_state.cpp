#include "runtime/control/run_state.hpp"

#include <algorithm>

#include "format/database.hpp"
#include "shm/overlay_writer.hpp"
#include "shm/terrain_image.hpp"

namespace underfoot {

RunState::RunState(const Database& database)
    : database_(database), hazards_(std::make_unique<Hazards>(database)) {}

RunState::~RunState() = default;

void RunState::fit_to(const TerrainView& view) {
  memory_refusal_ = no_room_for_floods(view.header->plan);
  // A flood that has been drained counts too, because an undo would bring it back.
  for (const TimedEvent& timed : log_) check_memory(timed.event);
}

void RunState::check_memory(const Event& event) const {
  if (memory_refusal_.empty() || (event.kind != EventKind::flood && event.kind != EventKind::fire))
    return;
  throw Error(Fault::memory, database_.path().string() + ": " + memory_refusal_);
}

void RunState::apply(TimedEvent timed, const Commit& commit) {
  check_memory(timed.event);
  if (log_.size() >= kMaxEventsInRun) {
    throw Error(Fault::limit, "this run has had " + std::to_string(kMaxEventsInRun) +
                                  " events, which is the limit; start a new one");
  }
  timed.time = std::max(timed.time, last_time());
  // The event is logged first, because nothing may fail after the commit.
  const TimedEvent& entry = log_.emplace_back(std::move(timed));
  try {
    hazards_->apply(entry.event, [&] {
      if (commit) commit(entry);
    });
  } catch (...) {
    log_.pop_back();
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
  log_.clear();
}

HazardStatus RunState::status() {
  if (!head_) head_ = read_hazard_head(database_);
  const LeafGrid& grid = head_->grid;
  return {hazards_->totals(), grid.empty() ? 0 : database_.terrain().lattice.spacing(grid.level),
          head_->river_leaves > 0, hazards_->state_hash(), database_.lowest()};
}

}  // namespace underfoot
