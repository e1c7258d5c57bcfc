// Finds exactly where bilinear cells are furthest from a triangulated field. In one triangle and
// one cell their difference is a saddle, so it peaks at a post or on an edge of the triangle.
#pragma once

#include <algorithm>
#include <cmath>

#include "compiler/geo/hull.hpp"
#include "compiler/source/field.hpp"

namespace underfoot {

/// Calls found(place, error) wherever the error along the crease may peak: at the ends of its part
/// in each cell, and at the top of the parabola between them. In plan, `crease` and `area` are in
/// cells, and `area` begins at 0 or more. height(i, j, fraction) is that of cell (i, j).
template <class Height, class Found>
void find_peaks(const Crease& crease, const Box& area, Height&& height, Found&& found) {
  const Vec3 from = crease.from, way = crease.to - from;
  const bool is_inside = area.contains(from.plan()) && area.contains(crease.to.plan());
  const Interval part =
      is_inside ? Interval{0, 1} : clip_segment(from.plan(), crease.to.plan(), area);
  if (part.empty()) return;
  const auto place = [&](double t) { return Point{from.x + way.x * t, from.y + way.y * t}; };
  const Point start = nearest_in(area, place(part.low));
  int i = static_cast<int>(start.x), j = static_cast<int>(start.y);
  const auto error_at = [&](double t) {
    const Point p = place(t);
    return height(i, j, Point{p.x - i, p.y - j}) - (from.z + way.z * t);
  };
  const auto exit_of = [](int cell, double origin, double rate) {
    return rate == 0 ? INFINITY : (cell + (rate > 0 ? 1 : 0) - origin) / rate;
  };
  double t = part.low, first = error_at(t);
  found(start, std::abs(first));
  while (true) {
    const double by_x = exit_of(i, from.x, way.x), by_y = exit_of(j, from.y, way.y);
    const double end = std::min({by_x, by_y, part.high});
    const double middle = error_at((t + end) / 2), last = error_at(end);
    found(place(end), std::abs(last));
    const double slope = 4 * middle - 3 * first - last, bend = 2 * (first + last - 2 * middle);
    if (slope * (slope + 2 * bend) < 0) {
      const double top = -slope / (2 * bend);
      found(place(t + top * (end - t)), std::abs(first + top * slope / 2));
    }
    by_x < by_y ? i += (way.x > 0 ? 1 : -1) : j += (way.y > 0 ? 1 : -1);
    if (end >= part.high || i < 0 || j < 0 || i > area.xmax || j > area.ymax) return;
    t = end, first = last;
  }
}

}  // namespace underfoot
