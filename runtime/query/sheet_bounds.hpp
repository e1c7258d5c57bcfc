// Bounds the ground in a box of up to two by two cells from its posts, without interpolating.
#pragma once

#include <optional>

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// The part of one sheet of the current page that lies in a box.
struct SheetBounds {
  const int32_t* posts;
  Point least_slope, most_slope;  ///< Of the rise for each metre east, and for each metre north.
  double steepest;                ///< No slope in any direction is more.
  double rounding;                ///< In metres: an interpolated height may be off by this much.
};

/// The sheet that every query with this limit takes in the box, wherever its height is in reach. It
/// makes the box's page the current one, and the result counts only if that is intact afterwards.
/// None unless the box lies in two by two cells of one page, where such queries need no flag and
/// the ground cannot have moved.
std::optional<SheetBounds> bound_sheet(Cursor& cursor, const Box& box, double limit) noexcept;

}  // namespace underfoot
