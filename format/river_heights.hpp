// Leaf::river_height of every leaf, in a form that is small enough to stay in shared memory and
// that a query reads in a fixed number of steps. Neighbours mostly drain to the same few places, so
// each block has a palette.
#pragma once

#include <cstdint>
#include <span>

#include "format/hazard_leaves.hpp"

namespace underfoot {

/// The table begins with one word for each block, tile by tile: (its record's offset << 4) | its
/// index width. A record is 64 indices of that width (0, 1, 2, 4 or 8 bits), low bits first, and
/// then the palette. Blocks may share a record.
inline constexpr int kRiverWidthBits = 4;

/// `words` must have been validated, and the leaf must lie in the grid.
inline int32_t river_height_at(const uint32_t* words, uint32_t tile, LeafIndex leaf) noexcept {
  const uint32_t entry = words[tile * kBlocksPerTile + leaf.block_in_tile()];
  const uint32_t* record = words + (entry >> kRiverWidthBits);
  const uint32_t width = entry & ((1U << kRiverWidthBits) - 1);
  const uint32_t bit = leaf.bit_in_block() * width;
  const uint32_t index = record[bit / 32] >> bit % 32 & ((1U << width) - 1);
  return static_cast<int32_t>(record[2 * width + index]);
}

}  // namespace underfoot
