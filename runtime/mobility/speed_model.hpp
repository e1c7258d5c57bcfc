// The physics of mobility: a vehicle's speed on one kind of ground. docs/guides/mobility.md has the
// formulas.
#pragma once

#include <array>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "format/hazard_leaves.hpp"
#include "format/material.hpp"
#include "runtime/mobility/rating.hpp"

namespace underfoot {

/// What the wheels touch.
struct Going {
  static constexpr float kOwnFriction = -1;

  uint16_t material = 0;
  float friction = kOwnFriction;  ///< A patch's.
  bool is_submerged = false;
  bool is_built = false;  ///< A deck or a tunnel's floor, where nothing sinks.

  bool is_usual() const { return friction == kOwnFriction && !is_submerged && !is_built; }
};

/// Used by one thread at a time.
class SpeedModel {
 public:
  using BySlope = std::array<Rating, kUprightSlope + 1>;

  /// `vehicle` is complete. The materials must outlive it.
  SpeedModel(const uf_vehicle& vehicle, std::span<const Material> materials, float wetness);

  const uf_vehicle& vehicle() const { return vehicle_; }

  /// Climbing straight up each slope, in kLeafSlopeUnit. It is good as long as this object.
  const BySlope& by_slope(const Going& going) {
    const BySlope* known = going.is_usual() ? usual_[going.material] : nullptr;
    return known != nullptr ? *known : look_up(going);
  }
  /// `density` is in 255ths.
  Rating through_vegetation(uint8_t density) const { return by_vegetation_[density]; }
  /// `depth` is above 0.
  Rating through_water(double depth) const;

 private:
  const BySlope& look_up(const Going& going);
  BySlope work_out(const Going& going) const;

  uf_vehicle vehicle_;
  std::span<const Material> materials_;
  float wetness_;
  std::array<Rating, 256> by_vegetation_{};
  std::map<std::tuple<uint16_t, float, bool, bool>, BySlope> tables_;
  std::vector<const BySlope*> usual_;  ///< By material.
};

}  // namespace underfoot
