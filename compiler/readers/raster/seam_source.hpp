// A raster together with the strips of ground that lead from its rim to other rasters.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "compiler/geo/hull.hpp"
#include "compiler/source/source.hpp"

namespace underfoot {

/// The ground between a piece of one rim and the rim that faces it. Its own frame starts at
/// `start`, with x along the near rim and y towards the far one.
struct SeamStrip {
  Point start, way;  ///< `way` is a unit vector, and has the near ground on its left.
  double length, first_width, last_width;
  const Field *near, *far;
  bool is_filled = false;                       ///< A pixel is missing here.
  bool starts_open = false, ends_open = false;  ///< No other strip lies beyond that end.

  Point place(double x, double y) const {
    return {start.x + way.x * x + way.y * y, start.y + way.y * x - way.x * y};
  }
  Point in_frame(Point p) const {
    const Point d{p.x - start.x, p.y - start.y};
    return {d.x * way.x + d.y * way.y, d.x * way.y - d.y * way.x};
  }
  double width_at(double x) const {
    return std::lerp(first_width, last_width, std::clamp(x / length, 0.0, 1.0));
  }
  Hull outline() const {
    return {{place(0, 0), place(0, first_width), place(length, last_width), place(length, 0)}, 4};
  }
  /// How far it reaches into the next strip, so that no wedge is left where a rim curves.
  double overlap() const { return 1e-3 * std::max(first_width, last_width); }
  bool holds(Point p) const;
  /// Its open ends, as rims.
  std::vector<BreakLine> ends() const;
};

struct SeamedRaster {
  SourcePtr source;
  const Field* field;           ///< Of the strips.
  std::vector<BreakLine> ends;  ///< The open ends of the strips.
};

/// `strips` is not empty, and their fields outlive the result. They take `material`.
SeamedRaster with_strips(SourcePtr raster, std::vector<SeamStrip> strips, uint16_t material);

}  // namespace underfoot
