#include "compiler/readers/opendrive/elevation_grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace underfoot::opendrive {
namespace {

/// Between `near` at 0 and `far` at 1: the cubic through them and their two neighbours, or the
/// straight line where one of those is lacking.
double between_neighbours(std::optional<double> before, double near, double far,
                          std::optional<double> after, double x) {
  const double line = near + (far - near) * x;
  if (!before || !after) return line;
  const double first = *before - 2 * near + far, second = near - 2 * far + *after;
  return line + x * (x - 1) * (first * (2 - x) + second * (1 + x)) / 6;
}

}  // namespace

std::optional<double> ElevationGrid::find(int row, int column) const {
  if (row < 0 || row >= std::ssize(rows)) return std::nullopt;
  if (column == 0) return rows[row].centre;
  const std::vector<double>& side = column > 0 ? rows[row].left : rows[row].right;
  return std::abs(column) <= std::ssize(side) ? std::optional(side[std::abs(column) - 1])
                                              : std::nullopt;
}

double ElevationGrid::nearest(int row, int column) const {
  row = std::clamp(row, 0, static_cast<int>(rows.size()) - 1);
  return find(row, std::clamp(column, -static_cast<int>(rows[row].right.size()),
                              static_cast<int>(rows[row].left.size())))
      .value_or(0);
}

// With slopes from the cubics through four neighbours, Hermite's patch is the product of those
// cubics.
double ElevationGrid::height_at(double s, double t) const {
  constexpr double kFar = 1e9;
  const double x = std::clamp((s - start) / spacing, -kFar, kFar),
               y = std::clamp(t / spacing, -kFar, kFar);
  const int i = static_cast<int>(std::floor(x)), j = static_cast<int>(std::floor(y));
  const auto across = [&](int row) {
    const int own = std::clamp(row, 0, static_cast<int>(rows.size()) - 1);
    return between_neighbours(find(own, j - 1), nearest(own, j), nearest(own, j + 1),
                              find(own, j + 2), y - j);
  };
  const auto if_there = [&](int row) {
    return row >= 0 && row < std::ssize(rows) ? std::optional(across(row)) : std::nullopt;
  };
  return between_neighbours(if_there(i - 1), across(i), across(i + 1), if_there(i + 2), x - i);
}

}  // namespace underfoot::opendrive
