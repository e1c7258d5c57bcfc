// Convex polygons, in plan or in space, and how a line or a plane divides them.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "base/geometry.hpp"

namespace underfoot {

/// Counter-clockwise.
using Outline = std::vector<Point>;

inline Outline outline_of(const Box& box) {
  return {{box.xmin, box.ymin}, {box.xmax, box.ymin}, {box.xmax, box.ymax}, {box.xmin, box.ymax}};
}

/// The point that is `share` of the way from `a` to `b`.
inline Point along(Point a, Point b, double share) {
  return {a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share};
}
inline Vec3 along(const Vec3& a, const Vec3& b, double share) {
  return {a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, a.z + (b.z - a.z) * share};
}

inline double distance_to_segment(Point p, Point from, Point to) {
  const Point way{to.x - from.x, to.y - from.y};
  const double squared = way.x * way.x + way.y * way.y;
  const double share =
      squared > 0 ? ((p.x - from.x) * way.x + (p.y - from.y) * way.y) / squared : 0;
  const Point nearest = along(from, to, std::clamp(share, 0.0, 1.0));
  return std::sqrt((p.x - nearest.x) * (p.x - nearest.x) + (p.y - nearest.y) * (p.y - nearest.y));
}

/// The part of a convex polygon where an affine function of its corners is not negative. Empty if
/// that part has no area.
template <class Corner, class Function>
std::vector<Corner> part_where(const std::vector<Corner>& polygon, Function&& value_at) {
  std::vector<Corner> part;
  if (polygon.empty()) return part;
  part.reserve(polygon.size() + 1);
  const Corner* from = &polygon.back();
  double before = value_at(*from);
  for (const Corner& to : polygon) {
    const double after = value_at(to);
    if ((before < 0 && after > 0) || (before > 0 && after < 0)) {
      part.push_back(along(*from, to, before / (before - after)));
    }
    if (after >= 0) part.push_back(to);
    from = &to, before = after;
  }
  if (part.size() < 3) part.clear();
  return part;
}

/// The part of a convex polygon that lies over `box`.
template <class Corner>
std::vector<Corner> part_over(std::vector<Corner> polygon, const Box& box) {
  const auto keep = [&](auto&& value_at) {
    for (const Corner& corner : polygon) {
      if (value_at(corner) < 0) return void(polygon = part_where(polygon, value_at));
    }
  };
  keep([&](const Corner& p) { return p.x - box.xmin; });
  keep([&](const Corner& p) { return box.xmax - p.x; });
  keep([&](const Corner& p) { return p.y - box.ymin; });
  keep([&](const Corner& p) { return box.ymax - p.y; });
  return polygon;
}

/// The mean of the corners, which lies inside.
template <class Corner>
Corner middle_of(const std::vector<Corner>& polygon) {
  Corner middle = polygon.front();
  for (size_t k = 1; k < polygon.size(); ++k) {
    middle = along(middle, polygon[k], 1 / static_cast<double>(k + 1));
  }
  return middle;
}

inline double area_of(const Outline& outline) {
  double twice = 0;
  const Point first = outline.front();
  for (size_t k = 2; k < outline.size(); ++k) {
    const Point a = outline[k - 1], b = outline[k];
    twice += (a.x - first.x) * (b.y - first.y) - (a.y - first.y) * (b.x - first.x);
  }
  return twice / 2;
}

}  // namespace underfoot
