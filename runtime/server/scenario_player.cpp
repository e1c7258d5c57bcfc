#include "runtime/server/scenario_player.hpp"

#include <cmath>
#include <set>
#include <tuple>

#include "runtime/events/event_file.hpp"

namespace underfoot {
namespace {

/// Only this many events are tried beforehand, so that the server starts quickly.
constexpr size_t kMostRehearsals = 500;

/// The cues whose outcome does not depend on the events before them.
std::vector<const Cue*> independent_cues(const std::vector<Cue>& cues) {
  std::vector<const Cue*> chosen;
  std::set<std::tuple<std::string, double, double>> floods;
  for (const Cue& cue : cues) {
    const Event& event = cue.timed.event;
    const bool takes_back = event.kind == EventKind::retreat || event.kind == EventKind::undo ||
                            event.kind == EventKind::reset;
    if (!cue.ends_series || takes_back) continue;
    const Point source = event.id.empty() ? event.at.value_or(Point{}) : Point{};
    if (event.kind == EventKind::flood && !floods.emplace(event.id, source.x, source.y).second) {
      continue;
    }
    if (chosen.size() < kMostRehearsals) chosen.push_back(&cue);
  }
  return chosen;
}

}  // namespace

ScenarioPlayer::ScenarioPlayer(const std::filesystem::path& path, RunState& run,
                               const std::atomic<bool>& stop)
    : name_(path.string()) {
  EventFile file = read_event_file(path, run.database());
  cues_ = std::move(file.cues);
  for (uint32_t i = 0; i < cues_.size(); ++i) cues_[i].timed.step = i + 1;
  if (file.is_journal) return;
  for (const Cue* cue : independent_cues(cues_)) {
    if (!stop) run.rehearse(*cue);
  }
}

void ScenarioPlayer::resume_after(const EventLog& journal, const std::string& journal_name) {
  if (name_.empty()) return;
  for (uint32_t index = 0; index < journal.size(); ++index) {
    const TimedEvent record = journal.at(index);
    const uint32_t step = record.step;
    if (step == 0) continue;
    if (step > cues_.size() || !is_same_event(cues_[step - 1].timed.event, record.event)) {
      throw Error(journal_name + ": event " + std::to_string(index + 1) +
                  " came from another scenario than " + name_ +
                  "; give that scenario, or start a new journal");
    }
    next_ = step;
  }
}

double ScenarioPlayer::next_time() const {
  return next_ < cues_.size() ? cues_[next_].timed.time : INFINITY;
}

}  // namespace underfoot
