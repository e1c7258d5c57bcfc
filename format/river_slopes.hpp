// Keeps the water's surface gentle wherever a vehicle can meet it.
#pragma once

#include "format/river_height_table.hpp"
#include "format/river_profile.hpp"

namespace underfoot {

/// Whether a stage of 8 m reaches the ground.
inline bool can_be_wet(int32_t ground, int32_t river_height) {
  return ground < river_height + static_cast<int32_t>(8 / kLeafHeightUnit);
}

/// Lowers the levels until their gradient is under 0.4, in every leaf that can be wet.
/// Steeper ones are left to high ground. The result has at most `most_records`, if `levels` has.
RiverHeightTable limit_river_slopes(const RiverGround& ground, const RiverHeightTable& levels,
                              uint64_t most_records);

}  // namespace underfoot
