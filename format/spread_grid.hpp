// Gives the corners of leaves a river height. Each finds the nearest reach and the reach that it
// drains to. A floodplain takes the level of the first, and a hillside that of the second.
#pragma once

#include <algorithm>
#include <cmath>

#include "format/river_profile.hpp"
#include "format/sparse_corners.hpp"

namespace underfoot {

/// The gradient to which a step between two levels is eased, along x and along y. On a diagonal
/// that is still within the limit of limit_river_slopes().
inline constexpr double kEasedSlope = 0.26;

/// From metres to kLeafHeightUnit.
constexpr int32_t in_leaf_units(double metres) {
  return static_cast<int32_t>(std::min(metres, kMaxHeight) / kLeafHeightUnit);
}

struct SpreadCorner {
  enum Role : uint8_t { kUnused, kFree, kBorder, kRiver };
  enum Drainage : uint8_t { kUnseen, kWaiting, kOutlet, kDrained, kSettled };
  static constexpr int32_t kNotHeld = INT32_MIN / 2;

  int32_t level = 0, ground = kNoGround;
  uint32_t river = UINT32_MAX;  ///< The corner of the profile that is nearest so far.
  float cost = INFINITY;
  int32_t filled = 0;            ///< The ground, or in a hollow its sill.
  int32_t held = kNotHeld;       ///< The least level that a lake asks of it.
  RiverProfile::Corner drain{};  ///< Where its water ends.
  Role role = kUnused;
  Drainage drainage = kUnseen;
  bool spills = false;  ///< Its water leaves the terrain far below the nearest river.
};

/// The corners of every `step`th leaf, or those of some blocks. Only the free ones get a level from
/// the rivers. Call the functions in the order in which they stand here.
class SpreadGrid {
 public:
  SpreadGrid(const RiverGround& ground, std::span<const RiverProfile::Corner> rivers, uint32_t step,
             LeafIndex last);

  /// The corner takes this river and its level, if it has none that is nearer.
  void offer(LeafIndex at, SpreadCorner& corner, uint32_t river) const;
  /// Each corner is offered the rivers of its neighbours, in one sweep each way.
  void find_nearest();

  /// Water that reaches the corner ends at `drain`. Rivers, borders and the low places of the
  /// terrain's rim are outlets without this.
  static void add_outlet(SpreadCorner& corner, RiverProfile::Corner drain);
  void follow_drainage();

  /// A DEM shows a lake as exactly level ground at the height of its river. This sets `held` on the
  /// lakes and their shores, and lets it fall away gently from there.
  void find_lakes();
  void smooth();
  /// Raises the levels to `held`. Otherwise limit_river_slopes() would lower a lake before its dam.
  void hold_lakes();

  SparseCorners<SpreadCorner> corners;

 private:
  class RisingQueue;

  SpreadCorner* used(LeafIndex at);
  LeafIndex leaf_of(LeafIndex at) const;
  bool is_low_on_rim(LeafIndex at, const SpreadCorner& corner);
  void drain(LeafIndex at, SpreadCorner& corner, RisingQueue& waiting);
  int32_t level_of(LeafIndex at, const SpreadCorner& corner) const;
  void settle_hollow(LeafIndex first);

  const RiverGround& ground_;
  std::span<const RiverProfile::Corner> rivers_;
  uint32_t step_;
  LeafIndex last_leaf_;  ///< The grid's north-east corner.
  float plain_fall_;     ///< The most that a plain falls from one corner to the next.
  float detour_;         ///< In leaves, for each unit of height.
  bool has_lakes_ = false;
};

}  // namespace underfoot
