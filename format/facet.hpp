// Bounds on the height and slope of a part of one cell.
#pragma once

#include <algorithm>
#include <array>

#include "format/page.hpp"

namespace underfoot {

/// Heights are in kHeightUnit, and gradients in kHeightUnit for each cell.
struct Facet {
  double low, high;
  double steepest;  ///< The square of the greatest gradient.
  Point gradient;   ///< The mean.
};

/// `part` lies in the unit square. The bounds are exact.
inline Facet linear_facet(const Sheet& sheet, int i, int j, const Box& part) {
  const double z = sheet.post(i, j), east = sheet.post(i + 1, j) - z;
  const double north = sheet.post(i, j + 1) - z;
  const double twist = sheet.post(i + 1, j + 1) - z - east - north;
  const double along_south = east + twist * part.ymin, along_north = east + twist * part.ymax;
  const double along_west = north + twist * part.xmin, along_east = north + twist * part.xmax;
  const double south = z + north * part.ymin, top = z + north * part.ymax;
  const double a = south + along_south * part.xmin, b = south + along_south * part.xmax;
  const double c = top + along_north * part.xmin, d = top + along_north * part.xmax;
  return {std::min(std::min(a, b), std::min(c, d)),
          std::max(std::max(a, b), std::max(c, d)),
          std::max(along_south * along_south, along_north * along_north) +
              std::max(along_west * along_west, along_east * along_east),
          {(along_south + along_north) / 2, (along_west + along_east) / 2}};
}

/// The bounds are those of the part's Bezier net, which are exact on a slope and a little wide at
/// a summit or in a hollow.
Facet smooth_facet(const Sheet& sheet, int i, int j, const Box& part);

}  // namespace underfoot
