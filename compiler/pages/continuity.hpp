// Tells whether two samples lie on one continuous surface, or on either side of a step.
#pragma once

#include <algorithm>
#include <cmath>

#include "compiler/source/build_input.hpp"

namespace underfoot {

/// A surface at a point.
struct SurfacePoint {
  Point at;
  Surface surface;
};

/// How far, at worst, following one point's gradient misses the other.
inline double mismatch(const SurfacePoint& a, const SurfacePoint& b) {
  const double dx = b.at.x - a.at.x, dy = b.at.y - a.at.y, rise = b.surface.z - a.surface.z;
  return std::max(std::abs(rise - (a.surface.dzdx * dx + a.surface.dzdy * dy)),
                  std::abs(rise - (b.surface.dzdx * dx + b.surface.dzdy * dy)));
}

/// A step up to this high becomes a slope across one cell of the level. A higher one stays sheer.
double highest_bridged_step(BuildInput input, int level);

/// True unless `source` has a step above `bridged` between the points, which must lie on it. In
/// doubt it samples between them: a crease or a bump shrinks as the stretch does, and a step does
/// not.
bool is_continuous(const Source& source, SurfacePoint a, SurfacePoint b, double bridged);

/// A slower and stricter test, which finds even a step that every level would bridge.
bool is_unbroken(const Source& source, SurfacePoint a, const SurfacePoint& b);

}  // namespace underfoot
