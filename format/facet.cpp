#include "format/facet.hpp"

namespace underfoot {
namespace {

using Cubic = std::array<double, 4>;

constexpr double kThird = 1.0 / 3;

/// The Bezier points of a uniform B-spline's span from `from` to `to`, by de Boor's algorithm.
Cubic bezier_of(const Cubic& d, double from, double to) {
  if (from == 0 && to == 1) {
    const double second = (2 * d[1] + d[2]) * kThird, third = (d[1] + 2 * d[2]) * kThird;
    return {((d[0] + 2 * d[1]) * kThird + second) / 2, second, third,
            (third + (2 * d[2] + d[3]) * kThird) / 2};
  }
  const auto mix = [](double a, double b, double share) { return a + (b - a) * share; };
  const auto blossom = [&](double a, double b, double c) {
    const double middle = mix(d[1], d[2], (a + 1) * kThird);
    return mix(mix(mix(d[0], d[1], (a + 2) * kThird), middle, (b + 1) / 2),
               mix(middle, mix(d[2], d[3], a * kThird), b / 2), c);
  };
  return {blossom(from, from, from), blossom(from, from, to), blossom(from, to, to),
          blossom(to, to, to)};
}

/// The derivative of a Bezier curve, as a cubic again, times `scale`.
Cubic derivative_of(const Cubic& b, double scale) {
  const double first = (b[1] - b[0]) * scale, last = (b[3] - b[2]) * scale;
  const double middle = 2 * (b[2] - b[1]) * scale;
  return {3 * first, first + middle, middle + last, 3 * last};
}

}  // namespace

Facet smooth_facet(const Sheet& sheet, int i, int j, const Box& part) {
  const double base = sheet.post(i, j), per_x = 1 / part.width(), per_y = 1 / part.height();
  std::array<Cubic, 4> rows, columns;
  for (int q = 0; q < 4; ++q) {
    const auto post = [&](int p) { return sheet.post(i + p, j + q - 1) - base; };
    rows[q] = bezier_of({post(-1), post(0), post(1), post(2)}, part.xmin, part.xmax);
  }
  std::array<Cubic, 4> northward;
  for (int p = 0; p < 4; ++p) {
    columns[p] = bezier_of({rows[0][p], rows[1][p], rows[2][p], rows[3][p]}, part.ymin, part.ymax);
    northward[p] = derivative_of(columns[p], per_y);
  }
  Facet facet{columns[0][0], columns[0][0], 0, {}};
  for (int q = 0; q < 4; ++q) {
    const Cubic row{columns[0][q], columns[1][q], columns[2][q], columns[3][q]};
    const Cubic eastward = derivative_of(row, per_x);
    for (int p = 0; p < 4; ++p) {
      const double x = eastward[p], y = northward[p][q];
      facet.low = std::min(facet.low, row[p]), facet.high = std::max(facet.high, row[p]);
      facet.steepest = std::max(facet.steepest, x * x + y * y);
      facet.gradient.x += x / 16, facet.gradient.y += y / 16;
    }
  }
  facet.low += base, facet.high += base;
  return facet;
}

}  // namespace underfoot
