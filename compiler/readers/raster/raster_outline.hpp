// Where a raster's surface ends. It has one in each cell whose four posts all have a height.
// Everything here is in the raster's own grid.
#pragma once

#include <optional>

#include "compiler/readers/raster/height_grid.hpp"

namespace underfoot {

/// For one thread.
class RasterOutline {
 public:
  RasterOutline(const HeightGrid& heights, BlockStore::Reader& reader)
      : heights_(heights), reader_(reader) {}

  /// Appends the two ends of each side, of a cell among `cells`, that has the surface on its left
  /// and none on its right.
  void add_rim(const CellRect& cells, std::vector<Point>& ends);

  /// A cell that has a surface, near `p`: the nearest, if that is within a block. None if no cell
  /// has one.
  std::optional<CellRect> cell_near(Point p);

 private:
  CellRect all_cells() const;
  bool has_surface(int i, int j);
  bool is_inland(int bx, int by) const;

  const HeightGrid& heights_;
  BlockStore::Reader& reader_;
};

}  // namespace underfoot
