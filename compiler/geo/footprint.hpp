// Covers a set of shapes with few boxes.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "compiler/geo/hull.hpp"

namespace underfoot {

/// Memory grows with the area covered, not with the bounds.
class Footprint {
 public:
  /// The boxes will lie in `bounds`, and within about `cell` of a shape.
  Footprint(const Box& bounds, double cell);

  void add(const Hull& hull, double margin = 0);

  /// Boxes that do not overlap, each at most 32 cells long.
  std::vector<Box> boxes() const;

 private:
  static constexpr int32_t kBlockCells = 32;
  using Block = std::array<uint32_t, kBlockCells>;  ///< A bit for each cell, a word for each row.

  Box bounds_;
  CellGrid grid_;
  std::map<std::pair<int32_t, int32_t>, Block> blocks_;  ///< By row, then column.
};

}  // namespace underfoot
