// From a caller's ray to a line over the lattice.
#pragma once

#include "runtime/query/ray_walk.hpp"

namespace underfoot {

struct AimedRay {
  RayLine line;
  Vec3 direction;  ///< A unit vector in the cursor's frame.
};

/// Makes 0 of a component so small that dividing a distance by it could overflow.
UF_INLINE double as_step(double component) noexcept {
  constexpr double kLeastStep = 1e-280;
  return std::abs(component) < kLeastStep ? 0 : component;
}

/// Most callers give a direction whose squared length is within this of 1. A short series then
/// makes it a unit vector to the last bit, far sooner than a root and a division would.
inline constexpr double kNearlyUnit = 0x1p-20;

/// False for bad input.
UF_INLINE bool aim_ray(const Cursor& cursor, const uf_ray& ray, AimedRay& out) noexcept {
  if (ray.struct_size != sizeof ray) [[unlikely]]
    return false;
  const auto origin = placed_in_database(cursor.frame, Vec3::of(ray.origin));
  if (!origin || !(ray.length > 0 && ray.start >= 0 && ray.start <= ray.length)) [[unlikely]]
    return false;
  Vec3 way = Vec3::of(ray.direction);
  const bool can_square = std::max({std::abs(way.x), std::abs(way.y), std::abs(way.z)}) <= 2;
  const double excess = can_square ? way.x * way.x + way.y * way.y + way.z * way.z - 1 : 1;
  if (std::abs(excess) < kNearlyUnit) [[likely]] {
    if (excess != 0) way = way * (1 + excess * (0.375 * excess - 0.5));
  } else if (const std::optional<Vec3> unit = direction_of(way)) {
    way = *unit;
  } else {
    return false;
  }
  const Point from = cursor.scale.cells(origin->x, origin->y);
  const Point heading = cursor.frame.turned(way.x, way.y);
  const double scale = cursor.scale.cells_per_metre;
  out = {{{from.x, from.y, origin->z},
          {as_step(heading.x * scale), as_step(heading.y * scale), as_step(way.z)}},
         way};
  return true;
}

/// The part of a ray that lies between two heights.
UF_INLINE Stretch between_heights(const uf_ray& ray, const RayLine& line, double lowest,
                                  double highest) noexcept {
  // A ray that stays well between them needs no division.
  constexpr double kMargin = 1e-3;
  if (ray.length < std::min(highest - line.origin.z, line.origin.z - lowest) - kMargin)
    return {ray.start, ray.length};
  return Stretch{ray.start, ray.length}.between(line.origin.z, line.step.z, lowest, highest);
}

/// So many pieces and faces of a cut cell, or parts of earthworks, count as one more of a ray's
/// `max_cells`.
inline constexpr uint32_t kPartsPerCell = 4;

UF_INLINE uint32_t most_cells_of(const uf_ray& ray) noexcept {
  return ray.max_cells == 0 ? uint32_t{UF_RAY_DEFAULT_CELLS}
                            : std::max<uint32_t>(ray.max_cells, UF_RAY_LEAST_CELLS);
}

/// The loader follows the vehicle, and not the places that it looks at.
UF_INLINE void note_rays(const Cursor& cursor, const RayLine& last, uint64_t count) noexcept {
  cursor.note_queries(PositionScale::position({last.origin.x, last.origin.y}), count);
}

}  // namespace underfoot
