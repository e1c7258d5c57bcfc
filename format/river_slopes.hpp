// Keeps the water's surface gentle wherever a vehicle can meet it.
#pragma once

#include "format/river_height_table.hpp"
#include "format/river_profile.hpp"

namespace underfoot {

/// The greatest river height from which a stage of 8 m does not reach the ground.
inline int32_t highest_dry_level(int32_t ground) {
  return ground - static_cast<int32_t>(8 / kLeafHeightUnit);
}
inline bool can_be_wet(int32_t ground, int32_t river_height) {
  return river_height > highest_dry_level(ground);
}

/// Lowers the levels until their gradient is under 0.4, in every leaf that can be wet.
/// Steeper ones are left to high ground. The result has at most `most_records`, if `levels` has.
RiverHeightTable limit_river_slopes(const RiverGround& ground, const RiverHeightTable& levels,
                                    uint64_t most_records);

}  // namespace underfoot
