// What the rivers need to know of every leaf, once the pages are built.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "format/plain_leaves.hpp"

namespace underfoot {

class MeasuredGround {
 public:
  /// Row by row, with kNoGround where a leaf has none.
  using Lows = std::array<int32_t, kLeavesPerTile>;

  explicit MeasuredGround(const LeafGrid& grid)
      : grid_(grid), corners_(grid), detailed_lows_(grid.tiles()) {}

  /// `stored` has the tile's detailed leaves, and may be null. Each tile is given once, from any
  /// thread.
  void put(uint32_t tile, std::unique_ptr<TileCorners> corners, const LeafTile* stored);

  const LeafGrid& grid() const { return grid_; }
  const GridCorners& corners() const { return corners_; }
  /// False, with `out` as it was, if the tile has no ground.
  bool read_lows(uint32_t tile, Lows& out) const;

  /// These take any leaf, even beyond the grid.
  int32_t low(LeafIndex leaf) const;
  /// kNoGround unless the leaf is detailed.
  int32_t detailed_low(LeafIndex leaf) const;
  bool is_water(LeafIndex leaf) const;

 private:
  const TileCorners* corners_of(LeafIndex leaf) const {
    return grid_.holds(leaf) ? corners_.tile(grid_.tile_of(leaf)) : nullptr;
  }

  LeafGrid grid_;
  GridCorners corners_;
  std::vector<std::unique_ptr<Lows>> detailed_lows_;
};

}  // namespace underfoot
