// Masks of cells or posts, and the other work on grids that building a page needs.
#pragma once

#include <cstdint>

#include "compiler/geo/grid.hpp"

namespace underfoot {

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
