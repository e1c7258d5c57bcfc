#include "runtime/api/embedded_events.hpp"

#include <cmath>

#include "runtime/events/event_file.hpp"

namespace underfoot {

RunState& EmbeddedEvents::state() {
  if (!state_) state_.emplace(database_).fit_to(view_);
  return *state_;
}

Bytes EmbeddedEvents::answer(RequestKind kind, const Bytes& question) {
  std::unique_lock lock(mutex_);
  const PendingAnswer pending = answer_request(state(), kind, question, [this](Event event) {
    state().apply({std::move(event), time_});
    state().publish(view_);
  });
  lock.unlock();
  return pending();
}

void EmbeddedEvents::load(const std::filesystem::path& path) {
  EventFile file = read_event_file(path, database_);
  const std::lock_guard lock(mutex_);
  if (file.is_journal && state().generation() > 0) {
    throw Error(path.string() + ": a journal replays from the start, and this terrain has had " +
                "events; open the terrain again");
  }
  file_ = path.string();
  is_journal_ = file.is_journal;
  cues_ = std::move(file.cues);
  next_ = 0;
}

void EmbeddedEvents::advance_to_time(double time) {
  if (std::isnan(time)) throw Error("uf_events_advance: the time is NaN");
  const std::lock_guard lock(mutex_);
  if (std::isfinite(time)) time_ = std::max(time_, time);
  play_while([time](const Cue& cue) { return cue.timed.time <= time; });
}

void EmbeddedEvents::advance_to_generation(uint32_t generation) {
  const std::lock_guard lock(mutex_);
  const uint32_t now = state().generation();
  if (generation < now) {
    throw Error("generation " + std::to_string(generation) + " has passed, as this is " +
                std::to_string(now) + "; open the terrain again to go back");
  }
  const auto reachable = [&] { return state().generation() + (cues_.size() - next_); };
  std::string skipped;
  while (state().generation() < generation && generation <= reachable()) {
    try {
      play_while([&](const Cue&) { return state().generation() < generation; });
    } catch (const Error& error) {
      // The server skipped a refused event too, so it is skipped here. That does not hold for a
      // fault of this host, or for a journal, which has only accepted events.
      if (is_journal_ || (error.fault() != Fault::argument && error.fault() != Fault::limit)) throw;
      if (skipped.empty()) skipped = std::string(", having skipped ") + error.what();
    }
  }
  if (generation > reachable()) {
    throw Error((file_.empty() ? "no events are loaded: the run" : file_ + ": the run") +
                " ends at generation " + std::to_string(reachable()) + ", before " +
                std::to_string(generation) + skipped + "; give the journal of the whole run");
  }
}

/// A refused event is reported once, and then left behind.
void EmbeddedEvents::play_while(const std::function<bool(const Cue&)>& is_due) {
  const uint32_t before = state().generation();
  const auto publish = [&] {
    if (state().generation() != before) state().publish(view_);
  };
  try {
    while (next_ < cues_.size() && is_due(cues_[next_])) state().play(cues_[next_++]);
  } catch (...) {
    publish();
    throw;
  }
  publish();
}

}  // namespace underfoot
