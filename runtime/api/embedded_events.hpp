// The events of a terrain that has no server.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "runtime/control/requests.hpp"
#include "shm/fork_safe_mutex.hpp"

namespace underfoot {

/// Shared by threads. It holds nothing until it is first used. Every call throws Error.
class EmbeddedEvents {
 public:
  /// Both must outlive it.
  EmbeddedEvents(const Database& database, const TerrainView& view)
      : database_(database), view_(view) {}

  Bytes answer(RequestKind kind, const Bytes& question);
  /// Takes the place of what was loaded and not yet applied.
  void load(const std::filesystem::path& path);
  void advance_to_time(double time);
  /// Skips a scenario's events that are refused, as a server does.
  void advance_to_generation(uint32_t generation);

 private:
  RunState& state();
  void play_while(const std::function<bool(const Cue&)>& is_due);

  const Database& database_;
  const TerrainView& view_;
  ForkSafeMutex mutex_;
  std::optional<RunState> state_;
  std::string file_;
  bool is_journal_ = false;
  std::vector<Cue> cues_;
  size_t next_ = 0;
  double time_ = 0;
};

}  // namespace underfoot
