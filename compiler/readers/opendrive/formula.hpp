// Fields that are computed point by point.
#pragma once

#include <functional>
#include <utility>

#include "compiler/source/derived_fields.hpp"

namespace underfoot::opendrive {

/// From 0 at 0 to 1 at 1, and level beyond both.
inline double smooth_step(double x) {
  x = std::clamp(x, 0.0, 1.0);
  return x * x * (3 - 2 * x);
}

class Formula final : public Field {
 public:
  explicit Formula(std::function<double(Point)> height) : height_(std::move(height)) {}

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    for (size_t k = 0; k < points.size(); ++k) heights[k] = height_(points[k]);
  }

 private:
  std::function<double(Point)> height_;
};

/// Each is known by the two things that it is made from.
using Formulas = DerivedFields<std::pair<const void*, const void*>, Formula>;

}  // namespace underfoot::opendrive
