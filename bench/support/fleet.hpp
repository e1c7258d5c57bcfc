// Vehicles in several processes, paced at 1 kHz, that count their coarse answers.
#pragma once

#include <cstdint>
#include <string>

namespace underfoot::bench {

struct FleetPlan {
  std::string server;
  int processes = 4, vehicles_each = 5;
  double speed = 50, seconds = 60;
  bool erratic = false;  ///< They also reverse at full speed and teleport, every 20 s or so.
  /// They wander in the terrain's bounds, but within this of their centre.
  double range = 1e5;
};

struct FleetTally {
  uint64_t queries = 0, coarse = 0, reversals = 0, teleports = 0;
};

/// Each vehicle starts with uf_cursor_wait(), and wanders on bends of up to 8 m/s^2. Every other
/// one gives no hints. Throws if a process fails.
FleetTally run_fleet(const FleetPlan& plan);

/// Prints the tally beside its target of no coarse answer, and what the loader did.
void report_fleet(const FleetPlan& plan, const FleetTally& tally);

/// Sleeps until each next millisecond.
class Metronome {
 public:
  Metronome();
  void wait();

 private:
  int64_t next_ns_;
};

}  // namespace underfoot::bench
