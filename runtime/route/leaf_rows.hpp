// Sets of leaves as rows of bits, and steps from leaf to leaf.
#pragma once

#include <array>
#include <cstdint>

#include "format/hazard_leaves.hpp"
#include "runtime/hazards/leaf_set.hpp"

namespace underfoot {

/// Bit x of word y is the leaf (x, y) of a tile.
using TileRows = std::array<uint64_t, kLeafTileSide>;

/// A step to one of the eight neighbours, or none.
struct Heading {
  int8_t x = 0, y = 0;
};
inline constexpr std::array<Heading, 8> kHeadings{
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};

/// Beyond the grid's south and west rims, coordinates wrap to values that no grid has.
inline LeafIndex moved(LeafIndex leaf, int x, int y) {
  return {leaf.x + x, leaf.y + y};
}

}  // namespace underfoot
