// The earthworks under a ray, as one polynomial after another.
#pragma once

#include "runtime/query/ray_roots.hpp"
#include "runtime/query/ray_walk.hpp"
#include "shm/earthwork_table.hpp"

namespace underfoot {

/// No stretch of moved ground under a ray is shorter than this many metres, unless a cell ends it.
inline constexpr double kLeastStretch = 1e-6;

/// A ray in plan, in metres.
struct PlanLine {
  Point origin, step;

  Point at(double distance) const noexcept { return origin + step * distance; }
};

/// A stretch of a ray under which the earthworks have one formula.
struct EarthworkStretch {
  Stretch stretch{1, 0};
  Polynomial<4> rise{};  ///< Of the ground, by the metres along the ray from the stretch's start.
  bool moves = false;
  uint32_t parts_read = 0;
};

/// The stretch that begins at `wanted.from`. It may stop short of `wanted.to`, or go on beyond it
/// up to `end`. It reads kEarthworkSquares squares and 2 * kMaxPartsInSquare parts at most.
EarthworkStretch earthworks_under(const EarthworkTable& table, const PlanLine& line, Stretch wanted,
                                  double end) noexcept;

}  // namespace underfoot
