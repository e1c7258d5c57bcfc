// Places counted in leaves from the grid's south-west corner, and sets of leaves as rows of bits.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "format/hazard_leaves.hpp"
#include "runtime/hazards/leaf_set.hpp"

namespace underfoot {

/// Bit x of word y is the leaf (x, y) of a tile.
using TileRows = std::array<uint64_t, kLeafTileSide>;

/// From one mask for each block.
inline TileRows rows_of(const std::array<uint64_t, kBlocksPerTile>& masks) {
  TileRows rows;
  swap_blocks_and_rows(masks.data(), rows.data());
  return rows;
}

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

class LeafSpace {
 public:
  LeafSpace(const Lattice& lattice, const LeafGrid& grid)
      : grid_(grid),
        corner_(lattice.post(grid.level, grid.cells.x0, grid.cells.y0)),
        spacing_(lattice.spacing(grid.level)) {}

  const LeafGrid& grid() const { return grid_; }
  double spacing() const { return spacing_; }
  bool holds(LeafIndex leaf) const { return leaf.x < grid_.columns() && leaf.y < grid_.rows(); }

  Point in_leaves(Point p) const {
    return {(p.x - corner_.x) / spacing_, (p.y - corner_.y) / spacing_};
  }
  /// The leaf that a finite point is in, or the nearest.
  LeafIndex leaf_at(Point p) const {
    const Point at = in_leaves(p);
    return {static_cast<uint32_t>(std::clamp(at.x, 0.0, grid_.columns() - 1.0)),
            static_cast<uint32_t>(std::clamp(at.y, 0.0, grid_.rows() - 1.0))};
  }
  Point centre(LeafIndex leaf) const {
    return {corner_.x + (leaf.x + 0.5) * spacing_, corner_.y + (leaf.y + 0.5) * spacing_};
  }

 private:
  LeafGrid grid_;
  Point corner_;
  double spacing_;
};

}  // namespace underfoot
