// The pixels of the page's map, for which the server makes a picture.
#pragma once

#include "compiler/readback/raster_grid.hpp"
#include "layout-tool/server/routes.hpp"

namespace underfoot::tool {

inline Box bounds_of(const Request& request) {
  const std::vector<double> numbers = request["bounds"].numbers(4, 4, "[xmin, ymin, xmax, ymax]");
  if (!(numbers[0] < numbers[2] && numbers[1] < numbers[3])) request["bounds"].fail("is empty");
  return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

/// Square pixels, from the north-west corner of `bounds`.
inline RasterGrid view_grid_of(const Request& request) {
  constexpr int kMostPixels = 2048;
  const Box box = bounds_of(request);
  const int columns = request["columns"].integer_in(1, kMostPixels);
  const double spacing = box.width() / columns;
  return {{box.xmin + spacing / 2, box.ymax - spacing / 2},
          spacing,
          columns,
          request["rows"].integer_in(1, kMostPixels)};
}

/// Of the pixels' outer edges.
inline Box bounds_of(const RasterGrid& grid) {
  const Point last = grid.centre(grid.columns - 1, grid.rows - 1);
  return Box{grid.north_west.x, last.y, last.x, grid.north_west.y}.grown(grid.spacing / 2);
}

}  // namespace underfoot::tool
