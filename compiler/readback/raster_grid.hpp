// Where the pixels of a north-up raster lie.
#pragma once

#include <cstddef>

#include "format/lattice.hpp"

namespace underfoot {

/// Rows run from north to south.
struct RasterGrid {
  Point north_west;  ///< The centre of the first pixel.
  double spacing = 1;
  int columns = 0, rows = 0;
  double aspect = 1;  ///< The distance between rows, as a share of `spacing`.

  double row_spacing() const { return spacing * aspect; }
  size_t pixels() const { return static_cast<size_t>(columns) * static_cast<size_t>(rows); }
  size_t index(int column, int row) const { return static_cast<size_t>(row) * columns + column; }
  Point centre(int column, int row) const {
    return {north_west.x + column * spacing, north_west.y - row * row_spacing()};
  }
  /// Of the pixels' centres.
  Box bounds() const {
    const Point south_east = centre(columns - 1, rows - 1);
    return {north_west.x, south_east.y, south_east.x, north_west.y};
  }
  /// The part of this grid from a pixel on, of at most that size.
  RasterGrid window(int column, int row, int width, int height) const {
    return {centre(column, row), spacing, std::min(width, columns - column),
            std::min(height, rows - row), aspect};
  }
};

}  // namespace underfoot
