// Fits a falling profile along the rivers: the level of the water at stage 0.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "format/hazard_leaves.hpp"

namespace underfoot {

/// The ground that rivers run over.
struct RiverGround {
  LeafGrid grid;
  double spacing = 1;  ///< Of the leaves, in metres.
  /// The height at a corner, as TileCorners has it. kNoGround beyond the grid too.
  std::function<int32_t(LeafIndex corner)> height;
};

struct RiverLeaf {
  LeafIndex at;
  /// Its lowest ground, if it is detailed. The bed of a plain leaf is found from its corners.
  int32_t low = kNoGround;
};

struct RiverProfile {
  struct Corner {
    LeafIndex at;
    int32_t level;
  };

  std::vector<Corner> corners;  ///< Those of the rivers' leaves.
  /// Corners on the floor of a valley, where a river's own leaves miss it. Some come twice.
  std::vector<Corner> floors;
};

/// Needs no direction of flow, which maps often have wrong. Every host gets the same result.
RiverProfile fit_river_profile(const RiverGround& ground, std::span<const RiverLeaf> leaves);

}  // namespace underfoot
