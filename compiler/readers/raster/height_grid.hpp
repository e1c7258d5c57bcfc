// A raster's heights, read and with its voids dealt with, in its own grid.
#pragma once

#include <memory>
#include <set>
#include <vector>

#include "compiler/geo/hull.hpp"
#include "compiler/readers/raster/block_store.hpp"
#include "compiler/readers/raster/voids.hpp"

namespace underfoot {

struct HeightGrid {
  std::unique_ptr<BlockStore> store;
  PostSet voids;                ///< After fill(), those that were filled.
  std::vector<uint16_t> posts;  ///< How many posts of each block have a height.
  CellRect valid;               ///< The smallest rectangle that holds them all.
  Interval range;               ///< Of the heights other than `blank`.
  bool has_blank = false;
  std::set<double> likely_voids;       ///< Those that occur.
  std::vector<Interval> block_ranges;  ///< As `range`, of each block.
  int64_t filled = 0;                  ///< Posts.

  /// Closes the gaps of one pixel between `tiles`, and fills the voids that reach neither the rim
  /// nor a place with no tile.
  void fill(const std::vector<CellRect>& tiles, Reporter& reporter);
};

/// `blank` is a height that may turn out to mark voids. Throws Error.
HeightGrid read_heights(const Mosaic& mosaic, double blank, Reporter& reporter);

}  // namespace underfoot
