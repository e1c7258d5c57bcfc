// The lakes and rivers of a landscape, from its drainage.
#pragma once

#include <cstddef>
#include <cstdint>

#include "compiler/generate/drainage.hpp"

namespace underfoot {

/// Fills every depression, so that no water is trapped, and returns a mask of `posts` posts of
/// lake: the lowest ground, and the largest depressions that fit. Each lake is flat; the other
/// depressions become plains.
Grid<uint8_t> settle_lakes(Grid<float>& heights, const Drainage& drainage, size_t posts);

/// A mask of about `posts` posts outside the lakes: those that carry most water, and the low banks
/// of the larger streams.
Grid<uint8_t> find_rivers(const Grid<float>& heights, const Drainage& drainage,
                          const Grid<uint32_t>& flow, const Grid<uint8_t>& lakes, size_t posts,
                          uint64_t key);

}  // namespace underfoot
