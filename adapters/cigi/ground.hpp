// Heights and lines of sight in geodetic terms. A degraded answer is never passed on.
#pragma once

#include <optional>

#include "adapters/cigi/geodesy.hpp"
#include "adapters/cigi/packets.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::cigi {

/// A straight line in geocentric coordinates, which is searched between two ranges.
struct SightLine {
  Vec3 origin, direction;  ///< The direction has length 1.
  double from = 0, to = 0;
  uint32_t material_mask = 0;

  Vec3 at(double range) const { return origin + direction * range; }
};

/// Used by one thread at a time.
class Ground {
 public:
  /// The geodesy must outlive it.
  Ground(const uf::Terrain& terrain, const Geodesy& geodesy);

  const Geodesy& geodesy() const { return geodesy_; }
  /// Later calls wait for pages, and search lines, for this long in all. Then they give up.
  void allow(double seconds);

  /// Of the surface that the point is on or over, or else of the lowest. With `wants_top`, of the
  /// highest. None if the terrain has no answer there with its full accuracy.
  std::optional<Height> height_at(Geodetic place, bool wants_top);
  /// The first hit on a material that the mask selects.
  Sight along(const SightLine& line);
  /// The same between two geocentric points, either of which may lie on the ground.
  Sight between(Vec3 source, Vec3 destination, uint32_t material_mask);

 private:
  enum class Loading { done, too_large, failed };

  Loading load(Vec3 centre, double radius);
  uf_sample sample_at(Vec3 point, double z_ref);
  double clearance_of(Vec3 point) const;
  uf_ray_hit cast(Vec3 from, Vec3 to, uint32_t material_mask);
  uf_ray_hit cast_with_pages(Vec3 from, Vec3 to, uint32_t material_mask);
  Sight sight_of(const uf_ray_hit& hit, const SightLine& line, double range) const;
  bool is_in_the_open(const SightLine& line);

  uf::Cursor cursor_;
  const Geodesy& geodesy_;
  Box bounds_;
  double floor_, ceiling_;  ///< No surface lies beyond these heights.
  double deadline_ = 0;
};

}  // namespace underfoot::cigi
