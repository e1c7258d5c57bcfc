// How far an exported grid is from the terrain between its posts.
#pragma once

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "base/geometry.hpp"

namespace underfoot {

/// Where a cell is compared with the terrain, as shares of its two sides. Interpolation is usually
/// worst at the middle. The second place differs from cell to cell, in irrational steps, so that a
/// cleat or a joint that runs between the posts and the middles is still found.
inline std::array<Point, 2> probes_in_cell(size_t column, size_t row) {
  const auto share = [&](double for_column, double for_row) {
    const double sum =
        for_column * static_cast<double>(column) + for_row * static_cast<double>(row);
    return sum - std::floor(sum);
  };
  return {{{0.5, 0.5}, {share(0.4142135624, 0.6180339887), share(0.6180339887, 0.7320508076)}}};
}

/// Between a cell's corners, which are at the shares (0, 0), (1, 0), (0, 1) and (1, 1).
inline double between_corners(const std::array<double, 4>& z, Point share) {
  const double first = z[0] + (z[1] - z[0]) * share.x, second = z[2] + (z[3] - z[2]) * share.x;
  return first + (second - first) * share.y;
}

struct CellErrors {
  double tolerance;  ///< What the format promises.
  uint64_t cells = 0, over = 0;
  double most = 0;
  Point worst{};

  /// Measures a cell. `error_at` takes a probe, and returns the error there and the place. An error
  /// that is NaN, as beside a void, is passed over.
  template <class ErrorAt>
  void add_cell(size_t column, size_t row, ErrorAt error_at) {
    double in_cell = -1;
    for (const Point probe : probes_in_cell(column, row)) {
      const auto [error, where] = error_at(probe);
      if (error > in_cell) in_cell = error;
      if (error > most) most = error, worst = where;
    }
    if (in_cell >= 0) ++cells;
    if (in_cell > tolerance) ++over;
  }
  void add(const CellErrors& other) {
    cells += other.cells, over += other.over;
    if (other.most > most) most = other.most, worst = other.worst;
  }

  std::string text() const {
    return fmt::format(
        "{} of its {} cells are more than {:g} mm off the terrain, and the worst by {:.3g} m at "
        "({:.2f}, {:.2f})",
        over, cells, 1000 * tolerance, most, worst.x, worst.y);
  }
};

}  // namespace underfoot
