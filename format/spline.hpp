// The uniform cubic B-spline of a smooth surface.
#pragma once

#include <array>

namespace underfoot {

/// The weights of posts -1 to 2 at `t` across a cell.
constexpr std::array<double, 4> spline_weights(double t) {
  const double s = 1 - t;
  return {s * s * s / 6, (3 * t * t * (t - 2) + 4) / 6, (3 * s * s * (s - 2) + 4) / 6,
          t * t * t / 6};
}

}  // namespace underfoot
