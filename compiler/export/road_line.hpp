// From a path with corners to the reference line of an OpenCRG road.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/readers/crg/reference_line.hpp"

namespace underfoot {

struct RoadLine {
  /// Has the nodes exactly where a reader puts them from the headings. Their z is not set.
  crg::ReferenceLine line;
  std::vector<float> headings;  ///< Of each segment.
  /// The path ends where it began, and the last node lies just short of the first.
  bool closed = false;

  std::vector<size_t> nearest_nodes;  ///< For each point of the path.
  double departure = 0;               ///< The furthest that one of those points is from the line.
  size_t furthest = 0;                ///< That point.
};

/// Follows `path`, whose points are finite, in steps of `increment`. Corners are rounded, but only
/// as far as it takes to keep the rows of a road of this width from crossing. Throws Error,
/// beginning with `name`, if the path would then leave the road.
RoadLine fit_road_line(std::span<const Vec3> path, double width, double increment,
                       const std::string& name);

}  // namespace underfoot
