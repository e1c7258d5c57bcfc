// Erosion by precipitons: drops that run downhill one at a time, cutting and depositing.
#pragma once

#include <cstdint>

#include "compiler/geo/grid.hpp"
#include "format/world/random.hpp"

namespace underfoot {

/// Heights stay within this many metres of 0, uplift included, so that differences fit 32 bits.
inline constexpr double kMaxErodedHeight = 12000;

struct ErosionOptions {
  uint64_t drops = 0;        ///< In the whole run, over which uplift and climate are spread.
  double erodibility = 0.5;  ///< 0 to 1. At 0 nothing wears.
  double uplift = 0;         ///< Metres that the summit rises; lower ground rises in proportion.
  double climate = 0;        ///< -1 to 1: by the end, drops are 1 + this times as large.
};

/// Sums of heights in kHeightUnit. At every moment, exactly:
///   ground now = ground at the start + uplifted - washed_away,
///   eroded = deposited + washed_away.
struct MassBalance {
  int64_t uplifted = 0, eroded = 0, deposited = 0, washed_away = 0;
};

/// A run of erosion on a torus, which can be advanced and looked at. The result does not depend on
/// how the run is cut into steps.
class Erosion {
 public:
  /// Heights are in kHeightUnit, and at least 3 x 3. A drop ends where it reaches `base_height`,
  /// and what it still carries when it ends is washed away.
  Erosion(Grid<int32_t> heights, int32_t base_height, const ErosionOptions& options, uint64_t key);

  /// Lets up to `drops` more fall.
  void step(uint64_t drops);
  bool done() const { return fallen_ == options_.drops; }
  uint64_t fallen() const { return fallen_; }
  uint64_t total() const { return options_.drops; }
  const Grid<int32_t>& heights() const { return heights_; }
  const MassBalance& mass() const { return mass_; }

 private:
  void begin_season();
  void run_drop();
  void end_season();
  /// Closed basins spill over, and cut through their lowest passes.
  void overflow();
  /// What is too steep to stand slides, and the streams wash it away.
  void slump();
  void creep();
  void uplift(double share_of_run);

  Grid<int32_t> heights_;
  Grid<uint16_t> passes_;  ///< Recent drops through each cell, which stand for its discharge.
  int32_t base_height_, talus_;
  ErosionOptions options_;
  world::Random random_;
  uint64_t season_length_, fallen_ = 0;
  std::vector<int32_t> cuts_;  ///< By passes: the share of a fall that is cut, in 65536ths.
  MassBalance mass_;
};

}  // namespace underfoot
