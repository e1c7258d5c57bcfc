// Masks of cells or posts, and the other work on grids that building a page needs.
#pragma once

#include <cstdint>

#include "compiler/geo/grid.hpp"

namespace underfoot {

/// With `low` more to the west and south, and `high` more to the east and north.
inline CellRect widened(const CellRect& rect, int low, int high) {
  return {rect.x0 - low, rect.y0 - low, rect.x1 + high, rect.y1 + high};
}

/// The one cell or post (i, j).
inline CellRect only(int32_t i, int32_t j) {
  return {i, j, i + 1, j + 1};
}

/// Calls visit(i, j), row by row from the south.
template <class Visit>
void for_each_in(const CellRect& rect, Visit&& visit) {
  for (int32_t j = rect.y0; j < rect.y1; ++j) {
    for (int32_t i = rect.x0; i < rect.x1; ++i) visit(i, j);
  }
}

/// A set of cells or posts: 1 for a member.
using Mask = Grid<uint8_t>;

template <class Visit>
void for_each_in(const Mask& mask, Visit&& visit) {
  for_each_in(mask.rect(), [&](int32_t i, int32_t j) {
    if (mask(i, j) != 0) visit(i, j);
  });
}

/// Widens each member as if it were a rectangle.
Mask widened(const Mask& mask, int low, int high);

/// Gives each NaN the value of the nearest number. Returns false if there is no number.
bool fill_from_nearest(Grid<double>& grid);

}  // namespace underfoot
