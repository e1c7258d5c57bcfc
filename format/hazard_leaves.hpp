// The leaves of the hazard quadtree: what floods, fires and routes know of the outdoor ground.
#pragma once

#include <array>
#include <cstdint>

#include "format/lattice.hpp"

namespace underfoot {

/// A block is 8 x 8 leaves, so that a set of them is one 64-bit mask. A tile is 8 x 8 blocks.
inline constexpr int kLeafBlockShift = 3;
inline constexpr int kLeafTileShift = 6;
inline constexpr uint32_t kLeafBlockSide = 1 << kLeafBlockShift;
inline constexpr uint32_t kLeafTileSide = 1 << kLeafTileShift;
inline constexpr uint32_t kLeavesPerTile = kLeafTileSide * kLeafTileSide;
inline constexpr uint32_t kLeavesPerBlock = 64, kBlocksPerTile = 64;
/// 2^26 leaves.
inline constexpr uint32_t kMaxLeafTiles = 1 << 14;

/// A leaf's heights are int32 in this unit, 2^-10 m.
inline constexpr double kLeafHeightUnit = 1.0 / 1024;
/// In place of a height. It is above all ground and all water.
inline constexpr int32_t kNoGround = INT32_MAX;

constexpr bool is_leaf_height(int32_t height) {
  constexpr auto kHighest = static_cast<uint32_t>(kMaxHeight / kLeafHeightUnit);
  return uint32_t(height) + kHighest <= 2 * kHighest;
}

/// A height at each corner of a leaf: south-west, south-east, north-west and north-east.
using LeafCorners = std::array<int32_t, 4>;

/// A leaf's slope is a uint8 in this many degrees.
inline constexpr double kLeafSlopeUnit = 0.5;
inline constexpr auto kUprightSlope = static_cast<uint8_t>(90 / kLeafSlopeUnit);

/// From a density of 0 to 1, to Leaf::vegetation. A damaged file may give any other number.
constexpr uint8_t leaf_vegetation(double density) {
  return density > 0 ? static_cast<uint8_t>((density < 1 ? density : 1) * 255 + 0.5001) : 0;
}

/// Counted from the grid's first leaf. A corner has the index of the leaf to its north-east.
struct LeafIndex {
  uint32_t x = 0, y = 0;

  /// Rows run from south to north, in a tile and in a block.
  uint32_t block_in_tile() const { return (y & 0x38) | (x >> kLeafBlockShift & 7); }
  uint32_t bit_in_block() const { return (y & 7) << kLeafBlockShift | (x & 7); }
  bool operator==(const LeafIndex&) const = default;
};

/// One bit for each leaf of a tile: see LeafIndex.
using TileMasks = std::array<uint64_t, kBlocksPerTile>;

inline bool has_leaf(const TileMasks& blocks, LeafIndex leaf) {
  return (blocks[leaf.block_in_tile()] >> leaf.bit_in_block() & 1) != 0;
}

/// Corner `k` of a leaf, in the order of LeafCorners.
constexpr LeafIndex corner_of(LeafIndex leaf, uint32_t k) {
  return {leaf.x + k % 2, leaf.y + k / 2};
}

/// A leaf is one cell of the database's lattice, at the finest level or a coarser one.
struct LeafGrid {
  int32_t level = 0;
  CellRect cells;  ///< Of that level. Empty if the database has no hazard tree.

  bool empty() const { return cells.empty(); }
  uint32_t columns() const { return cells.x1 - cells.x0; }
  uint32_t rows() const { return cells.y1 - cells.y0; }
  bool holds(LeafIndex leaf) const { return leaf.x < columns() && leaf.y < rows(); }
  uint32_t tile_columns() const { return (columns() + kLeafTileSide - 1) >> kLeafTileShift; }
  uint32_t tile_rows() const { return (rows() + kLeafTileSide - 1) >> kLeafTileShift; }
  uint32_t tiles() const { return tile_columns() * tile_rows(); }
  uint32_t tile_of(LeafIndex leaf) const {
    return (leaf.y >> kLeafTileShift) * tile_columns() + (leaf.x >> kLeafTileShift);
  }
};

inline LeafIndex first_leaf_of(const LeafGrid& grid, uint32_t tile) {
  return {tile % grid.tile_columns() << kLeafTileShift, tile / grid.tile_columns()
                                                            << kLeafTileShift};
}

struct Leaf {
  static constexpr uint8_t kGround = 1;  ///< It has terrain. Without this the rest is 0.
  static constexpr uint8_t kRiver = 2;
  static constexpr uint8_t kWater = 4;  ///< Most of its ground has the material `water`.
  /// Its ground is more than one bilinear surface. Any other leaf with ground is plain.
  static constexpr uint8_t kDetailed = 8;

  int32_t low = 0, high = 0;  ///< Of the outdoor ground in it, rounded outward.
  int32_t river_height = 0;   ///< Over its deepest ground. Only HazardTree::leaf() gives it.
  uint8_t vegetation = 0;     ///< Density, in 255ths.
  uint8_t slope = 0;          ///< The steepest, rounded up; 90 degrees at a wall or a gap.
  uint8_t flags = 0;

  bool operator==(const Leaf&) const = default;
};

/// Row by row from the south-west. Leaves beyond the grid have no ground.
using LeafTile = std::array<Leaf, kLeavesPerTile>;

}  // namespace underfoot
