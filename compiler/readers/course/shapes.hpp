// The shapes of the test courses.
#pragma once

#include <functional>

#include "compiler/readers/specs.hpp"

namespace underfoot {

/// A height over the lane from x = 0 to `length`, and y within `width` / 2 of 0.
struct CourseShape {
  double length = 0, width = 0;
  double spacing = 0;  ///< Fine enough to show it.
  /// The furthest from 0 that its rim can be if banks lead up to it; 0 if it ends sharply.
  double bank_height = 0;
  std::function<double(double x, double y)> height;
};

CourseShape shape_of(const CourseSpec& course);

}  // namespace underfoot
