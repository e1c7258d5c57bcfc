// What lies between the tiles of a mosaic: no ground, unless the gap is one pixel wide.
#pragma once

#include <vector>

#include "compiler/readers/raster/voids.hpp"

namespace underfoot {

/// The posts of `store` that none of `tiles` holds.
PostSet posts_outside(const std::vector<CellRect>& tiles, const BlockStore& store);

/// Gives heights to the voids that are one pixel wide and either part two of `tiles` or are long
/// and straight, as in a file that was merged from tiles. Takes them out of `voids` and returns
/// them. Throws Error.
PostSet close_gaps(const std::vector<CellRect>& tiles, PostSet& voids, BlockStore& store);

}  // namespace underfoot
