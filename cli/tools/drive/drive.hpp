// Drives vehicles along a path at a fixed rate, and measures what their queries cost.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "cli/tools/drive/latency.hpp"
#include "cli/tools/drive/path.hpp"
#include "cli/tools/drive/vehicle.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot {

struct DriveOptions {
  double speed = 20;   ///< m/s.
  double rate = 1000;  ///< Ticks a second.
  uint32_t vehicles = 1;
  bool hints = true;
  bool one_way = false;        ///< Vehicles stop at the path's end.
  std::optional<Tyre> tyre{};  ///< If it is set, the wheels press ruts.
};

enum class Pace {
  real_time,  ///< Each tick waits for its time. A late one is made up for, not skipped.
  unpaced,
};

struct DriveReport {
  uint64_t ticks = 0, queries = 0;
  uint64_t late_ticks = 0;  ///< The system began them more than a period after their time.
  Latency latency;          ///< Of one tick's hints and queries, for all vehicles.
  uint64_t degraded = 0;    ///< Answers with any bit of UF_DEGRADED.
  std::array<uint64_t, 32> by_status_bit{};
  float largest_error = 0;  ///< The largest bound that a coarse answer gave.
  bool interrupted = false;

  /// How many answers had this one status flag.
  uint64_t answers_with(uint32_t flag) const;
};

class Drive {
 public:
  /// Called after each tick, outside its timed section.
  using Observer = std::function<void(double seconds, std::span<const Vehicle> vehicles)>;
  /// Called before each tick, outside its timed section. The run ends when it returns false.
  using Steering = std::function<bool(double seconds, std::span<Vehicle> vehicles)>;

  /// Spreads the vehicles evenly along the path, and waits for the terrain under them. Throws
  /// uf::Error if there are too few cursors or the terrain does not come.
  Drive(const uf::Terrain& terrain, Path path, const DriveOptions& options);
  Drive(const Drive&) = delete;
  Drive& operator=(const Drive&) = delete;

  /// Goes on from where the last run ended, for at least one tick, or until `stop` is set.
  DriveReport run(double seconds, Pace pace, const std::atomic<bool>& stop,
                  const Observer& observer = {}, const Steering& steering = {});
  /// Waits for the terrain under the vehicles again, as the constructor does.
  void get_ready();

 private:
  uint64_t timed_tick();

  const Path path_;
  const double rate_;
  const std::optional<Tyre> tyre_;
  std::vector<Vehicle> vehicles_;
  uint64_t tick_ = 0;
};

}  // namespace underfoot
