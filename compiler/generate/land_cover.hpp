// The land cover of a landscape, from height, slope and wetness.
#pragma once

#include <cstddef>
#include <cstdint>

#include "compiler/generate/landscape.hpp"

namespace underfoot {

/// Material ids for a landscape that has its heights and rivers. Forest takes the `forest_posts`
/// dry posts that suit trees best: low, damp and not steep.
Grid<uint8_t> choose_land_cover(const Landscape& land, const Grid<uint8_t>& lakes,
                                const Grid<uint32_t>& flow, size_t forest_posts, uint64_t key);

}  // namespace underfoot
