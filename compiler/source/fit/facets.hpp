// The flat facets of which a cutting or an embankment is made.
#pragma once

#include <optional>
#include <vector>

#include "compiler/geo/hull.hpp"
#include "compiler/source/fit/rim.hpp"

namespace underfoot::fit {

/// Whether a slope falls away from the rim, as an embankment does, or rises, as a cutting does.
enum class SlopeKind { fill = 1, cut = -1 };

inline double sign_of(SlopeKind kind) {
  return static_cast<int>(kind);
}

/// A plane that begins at the rim, and runs out between two rays. Around a corner it begins at a
/// point.
struct Facet {
  Plane plane;
  Point from, to;
  /// A step along each ray that goes one metre along the plane's steepest line.
  Point from_ray, to_ray;
  double reach = 0;  ///< In such steps.
  /// In a cone at which the rim ends: a point just beyond that end.
  std::optional<Vec3> beyond_end{};

  Point place(double across, double steps) const {
    return along(from + from_ray * steps, to + to_ray * steps, across);
  }
  /// Counter-clockwise. If it has four sides, the last lies just behind the rim.
  Hull outline() const;
};

/// Facets, with no reach yet, that touch the cones of this gradient around every point of the rim.
/// They are exact beside a straight rim, and within 0.4 % of their rise around a corner.
std::vector<Facet> facets_along(const Rim& rim, SlopeKind kind, double gradient);

}  // namespace underfoot::fit
