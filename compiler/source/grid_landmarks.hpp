// Landmarks for a source whose detail lies on a regular grid.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "compiler/geo/hull.hpp"

namespace underfoot {

/// Appends the multiples of `spacing` that lie in both boxes, thinned evenly to about `limit`.
inline void add_grid_landmarks(const Box& bounds, double spacing, const Box& box, size_t limit,
                               std::vector<Point>& out) {
  if (!box.touches(bounds)) return;
  const Box both = overlap_of(box, bounds);
  const double first_i = std::ceil(both.xmin / spacing), first_j = std::ceil(both.ymin / spacing);
  const auto columns = static_cast<int64_t>(std::floor(both.xmax / spacing) - first_i) + 1;
  const auto rows = static_cast<int64_t>(std::floor(both.ymax / spacing) - first_j) + 1;
  const auto most = static_cast<int64_t>(std::clamp<size_t>(limit, 1, INT32_MAX));
  int64_t stride = 1;
  while ((columns + stride - 1) / stride * ((rows + stride - 1) / stride) > most)
    stride += 1 + stride / 8;
  for (int64_t j = 0; j < rows; j += stride) {
    for (int64_t i = 0; i < columns; i += stride) {
      const Point p{(first_i + static_cast<double>(i)) * spacing,
                    (first_j + static_cast<double>(j)) * spacing};
      if (both.contains(p)) out.push_back(p);
    }
  }
}

}  // namespace underfoot
