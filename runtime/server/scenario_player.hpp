// The part of a scenario that a server has yet to play.
#pragma once

#include <atomic>
#include <filesystem>
#include <vector>

#include "runtime/control/run_state.hpp"

namespace underfoot {

class ScenarioPlayer {
 public:
  ScenarioPlayer() = default;
  /// Reads a scenario, or a journal to play as one. Tries its events on `run`, which must have had
  /// none, so that a mistake shows now and not in the exercise. Throws Error.
  ScenarioPlayer(const std::filesystem::path& path, RunState& run, const std::atomic<bool>& stop);

  /// Skips what a journal shows to have been played. Throws Error if that was another scenario.
  void resume_after(const EventLog& journal, const std::string& journal_name);

  /// INFINITY after the last.
  double next_time() const;
  const Cue& take() { return cues_[next_++]; }
  uint32_t played() const { return next_; }
  uint32_t size() const { return static_cast<uint32_t>(cues_.size()); }

 private:
  std::string name_;
  std::vector<Cue> cues_;
  uint32_t next_ = 0;
};

}  // namespace underfoot
