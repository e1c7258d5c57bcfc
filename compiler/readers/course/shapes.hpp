// The shapes of the test courses.
#pragma once

#include <functional>
#include <vector>

#include "compiler/geo/hull.hpp"
#include "compiler/readers/specs.hpp"

namespace underfoot {

/// A flat convex polygon, counter-clockwise from above.
using CourseFacet = std::vector<Vec3>;

/// A lane from x = 0 to `length`, with y within `width` / 2 of 0.
struct CourseShape {
  double length = 0, width = 0;
  double spacing = 0;  ///< Fine enough to show it as a grid.
  /// The furthest from 0 that its rim can be if banks lead up to it; 0 if it ends sharply.
  double bank_height = 0;
  std::function<double(double x, double y)> height;  ///< Set unless facets and no banks make it.
  std::vector<CourseFacet> facets{};                 ///< Empty if the lane is a grid.

  Box lane() const { return {0, -width / 2, length, width / 2}; }
  Point nearest_in_lane(Point p) const { return nearest_in(lane(), p); }
  /// Of the lane, its banks, and a strip of level ground around them.
  Box bounds() const;
  /// How far a bank has come down from the lane's rim.
  double fall_at(Point p) const;
};

CourseShape shape_of(const CourseSpec& course);

}  // namespace underfoot
