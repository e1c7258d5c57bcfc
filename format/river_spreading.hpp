// Fits the rivers, and gives all the ground the height of the reach beside it.
#pragma once

#include "format/river_height_table.hpp"
#include "format/river_profile.hpp"

namespace underfoot {

/// A river leaf needs no more records than this.
inline constexpr uint32_t kRecordsPerRiverLeaf = 4;

struct FittedRivers {
  RiverHeightTable heights;       ///< Empty if there are no rivers.
  std::vector<LeafIndex> floors;  ///< Floods start in these leaves too: see RiverProfile.
};

/// `most_records` must be enough for the leaves. Every host gets the same result.
FittedRivers fit_rivers(const RiverGround& ground, std::span<const RiverLeaf> leaves,
                        uint64_t most_records = UINT64_MAX);

}  // namespace underfoot
