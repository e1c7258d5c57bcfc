// The lattice that every post lies on, and fixed-point heights.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/geometry.hpp"

namespace underfoot {

/// The cells x0 <= i < x1, y0 <= j < y1 of one level.
struct CellRect {
  int32_t x0 = 0, y0 = 0, x1 = 0, y1 = 0;

  bool empty() const { return x1 <= x0 || y1 <= y0; }
  int64_t area() const { return empty() ? 0 : (int64_t{x1} - x0) * (int64_t{y1} - y0); }
  bool contains(int32_t i, int32_t j) const { return i >= x0 && i < x1 && j >= y0 && j < y1; }
  CellRect clipped(const CellRect& r) const {
    return {std::max(x0, r.x0), std::max(y0, r.y0), std::min(x1, r.x1), std::min(y1, r.y1)};
  }
  /// The cells, 2^shift times as wide, that this rectangle overlaps.
  CellRect coarsened(int shift) const {
    return {x0 >> shift, y0 >> shift, ((x1 - 1) >> shift) + 1, ((y1 - 1) >> shift) + 1};
  }
  bool operator==(const CellRect&) const = default;
};

/// Levels that a database may use, and the most that its coarsest may lie above its finest.
inline constexpr int kMinLevel = -30;
inline constexpr int kMaxLevel = 30;
inline constexpr int kMaxLevelSpan = 24;

/// A point this near the terrain is on it, so that a rim typed with six decimals is not outside.
inline constexpr double kRimMetres = 1e-6;

/// Terrain lies within this many cells of the finest level from the lattice's origin, on each axis.
/// That leaves 24 bits of a double's mantissa for the position inside a cell.
inline constexpr int32_t kMaxCellsFromOrigin = (1 << 27) - 256;

/// Post (i, j) of level k lies at origin + (i, j) * base_spacing * 2^k, so levels nest.
struct Lattice {
  Point origin;
  double base_spacing = 1;

  double spacing(int level) const { return std::ldexp(base_spacing, level); }
  /// Has the same bits at every level that has this post.
  Point post(int level, double i, double j) const {
    const double step = spacing(level);
    return {origin.x + i * step, origin.y + j * step};
  }
  Box box(int level, const CellRect& cells) const {
    const Point low = post(level, cells.x0, cells.y0);
    const Point high = post(level, cells.x1, cells.y1);
    return {low.x, low.y, high.x, high.y};
  }
  /// The coarsest level whose spacing is at most `wanted`, which is positive. Forgives the last
  /// digits of a typed number.
  int level_for(double wanted) const {
    return static_cast<int>(std::floor(std::log2(wanted / base_spacing) + 1e-5));
  }
};

/// Heights are stored as int32 in this unit, 2^-16 m.
inline constexpr double kHeightUnit = 1.0 / 65536;
/// Heights lie within this many metres of zero, and those of one cell within half of it of each
/// other.
inline constexpr double kMaxHeight = 32000;

/// `metres` must lie within kMaxHeight of zero.
inline int32_t to_height_units(double metres) {
  return static_cast<int32_t>(std::floor(metres / kHeightUnit + 0.5));
}

/// Away from seams, heights at this spacing are rounded to multiples of 2^shift units: the largest
/// power of two within 1 mm and within a thousandth of the spacing.
inline int rounding_shift(double spacing) {
  return std::max(0, std::ilogb(std::min(0.001, spacing / 1000) / kHeightUnit));
}

/// How heights between posts are found.
enum class SurfaceKind : uint32_t {
  linear = 0,  ///< Bilinear, through the posts.
  smooth = 1,  ///< A uniform cubic B-spline whose coefficients are the posts.
};

}  // namespace underfoot
