// The leaves of the hazard quadtree: what floods, fires and routes know of the outdoor ground.
#pragma once

#include <array>
#include <cstdint>

#include "format/lattice.hpp"

namespace underfoot {

/// A block is 8 x 8 leaves, so that a set of them is one 64-bit mask. A tile is 8 x 8 blocks.
inline constexpr int kLeafBlockShift = 3;
inline constexpr int kLeafTileShift = 6;
inline constexpr uint32_t kLeafTileSide = 1 << kLeafTileShift;
inline constexpr uint32_t kLeavesPerTile = kLeafTileSide * kLeafTileSide;
inline constexpr uint32_t kLeavesPerBlock = 64, kBlocksPerTile = 64;
/// 2^26 leaves.
inline constexpr uint32_t kMaxLeafTiles = 1 << 14;

/// A leaf's heights are int32 in this unit, 2^-10 m.
inline constexpr double kLeafHeightUnit = 1.0 / 1024;
/// A leaf's slope is a uint8 in this many degrees.
inline constexpr double kLeafSlopeUnit = 0.5;

/// Counted from the grid's first leaf.
struct LeafIndex {
  uint32_t x = 0, y = 0;

  /// Rows run from south to north, in a tile and in a block.
  uint32_t block_in_tile() const { return (y & 0x38) | (x >> kLeafBlockShift & 7); }
  uint32_t bit_in_block() const { return (y & 7) << kLeafBlockShift | (x & 7); }
  bool operator==(const LeafIndex&) const = default;
};

/// A leaf is one cell of the database's lattice, at the finest level or a coarser one.
struct LeafGrid {
  int32_t level = 0;
  CellRect cells;  ///< Of that level. Empty if the database has no hazard tree.

  bool empty() const { return cells.empty(); }
  uint32_t columns() const { return cells.x1 - cells.x0; }
  uint32_t rows() const { return cells.y1 - cells.y0; }
  uint32_t tile_columns() const { return (columns() + kLeafTileSide - 1) >> kLeafTileShift; }
  uint32_t tile_rows() const { return (rows() + kLeafTileSide - 1) >> kLeafTileShift; }
  uint32_t tiles() const { return tile_columns() * tile_rows(); }
  uint32_t tile_of(LeafIndex leaf) const {
    return (leaf.y >> kLeafTileShift) * tile_columns() + (leaf.x >> kLeafTileShift);
  }
};

struct Leaf {
  static constexpr uint8_t kGround = 1;  ///< It has terrain. Without this the rest is 0.
  static constexpr uint8_t kRiver = 2;
  static constexpr uint8_t kWater = 4;  ///< Most of its ground has the material `water`.

  int32_t low = 0, high = 0;  ///< Of the outdoor ground in it, rounded outward.
  int32_t river_height = 0;   ///< Of the river that it drains to; 0 where there are no rivers.
  uint8_t vegetation = 0;     ///< Density, in 255ths.
  uint8_t slope = 0;          ///< The steepest, rounded up; 90 degrees at a wall or a gap.
  uint8_t flags = 0;

  bool operator==(const Leaf&) const = default;
};

/// Row by row from the south-west. Leaves beyond the grid have no ground.
using LeafTile = std::array<Leaf, kLeavesPerTile>;

}  // namespace underfoot
