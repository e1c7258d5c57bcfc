// Small convex shapes in plan view, and the grid cells that they cover.
#pragma once

#include <array>
#include <limits>
#include <span>

#include "format/lattice.hpp"

namespace underfoot {

/// Touches no finite box, and gives way to whatever it is joined with.
inline constexpr Box kNoBox{
    std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity(),
    -std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};

/// Of any things that have an x and a y. A NaN coordinate is left out.
template <class Points>
Box box_around(const Points& points) {
  Box box = kNoBox;
  for (const auto& p : points) box = box.joined({p.x, p.y, p.x, p.y});
  return box;
}

/// Whether two boxes share some area. Sharing only a border is not enough.
inline bool overlap(const Box& a, const Box& b) {
  return a.xmin < b.xmax && a.xmax > b.xmin && a.ymin < b.ymax && a.ymax > b.ymin;
}

/// Meaningful only if the two touch.
inline Box overlap_of(const Box& a, const Box& b) {
  return {std::max(a.xmin, b.xmin), std::max(a.ymin, b.ymin), std::min(a.xmax, b.xmax),
          std::min(a.ymax, b.ymax)};
}

inline Point nearest_in(const Box& box, Point p) {
  return {std::clamp(p.x, box.xmin, box.xmax), std::clamp(p.y, box.ymin, box.ymax)};
}

/// A closed range of numbers, which is empty at first. It is empty if `low` is above `high`.
struct Interval {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  bool empty() const { return !(low <= high); }
  void widen(double value) { low = std::min(low, value), high = std::max(high, value); }
  void widen(const Interval& other) {
    low = std::min(low, other.low), high = std::max(high, other.high);
  }

  /// Keeps the values t for which `start + t * rate` lies between `min` and `max`.
  void keep(double start, double rate, double min, double max) {
    if (rate == 0) {
      if (start < min || start > max) *this = {};
      return;
    }
    const double a = (min - start) / rate, b = (max - start) / rate;
    low = std::max(low, std::min(a, b));
    high = std::min(high, std::max(a, b));
  }
};

/// The part of the segment from `a` (0) to `b` (1) that lies in `box`.
inline Interval clip_segment(Point a, Point b, const Box& box) {
  Interval part{0, 1};
  part.keep(a.x, b.x - a.x, box.xmin, box.xmax);
  part.keep(a.y, b.y - a.y, box.ymin, box.ymax);
  return part;
}

/// A segment, a triangle or a convex quadrilateral, with its corners in order.
struct Hull {
  std::array<Point, 4> corners;
  size_t count = 0;

  static Hull of(const Box& b) {
    return {{{{b.xmin, b.ymin}, {b.xmax, b.ymin}, {b.xmax, b.ymax}, {b.xmin, b.ymax}}}, 4};
  }
  Box box() const { return box_around(std::span(corners).first(count)); }

  /// The values of x that it has between two values of y.
  Interval x_between(double ymin, double ymax) const {
    Interval x;
    for (size_t i = 0, previous = count - 1; i < count; previous = i++) {
      const Point a = corners[previous], b = corners[i];
      Interval part{0, 1};
      part.keep(a.y, b.y - a.y, ymin, ymax);
      if (part.empty()) continue;
      const double x0 = a.x + part.low * (b.x - a.x), x1 = a.x + part.high * (b.x - a.x);
      x = {std::min({x.low, x0, x1}), std::max({x.high, x0, x1})};
    }
    return x;
  }
};

/// Square cells over a box, counted from its lower left corner.
struct CellGrid {
  Point origin;
  double cell = 1, per_metre = 1;
  int32_t columns = 1, rows = 1;

  CellGrid() = default;
  CellGrid(const Box& box, double cell_size)
      : origin{box.xmin, box.ymin},
        cell(cell_size),
        per_metre(1 / cell_size),
        columns(std::max(1, static_cast<int32_t>(std::ceil(box.width() / cell_size)))),
        rows(std::max(1, static_cast<int32_t>(std::ceil(box.height() / cell_size)))) {}

  /// A place beyond the grid gets the nearest column or row.
  int32_t column_of(double x) const { return nearest((x - origin.x) * per_metre, columns); }
  int32_t row_of(double y) const { return nearest((y - origin.y) * per_metre, rows); }
  Box box(const CellRect& r) const {
    return {origin.x + r.x0 * cell, origin.y + r.y0 * cell, origin.x + r.x1 * cell,
            origin.y + r.y1 * cell};
  }

  /// Calls `visit(row, first column, last column)` for the cells within `margin` of `hull`.
  template <class Visit>
  void for_each_run(const Hull& hull, double margin, Visit&& visit) const {
    const Box around = hull.box().grown(margin);
    const int32_t first = row_of(around.ymin), last = row_of(around.ymax);
    for (int32_t row = first; row <= last; ++row) {
      const double y = origin.y + row * cell;
      const Interval x = first == last ? Interval{around.xmin + margin, around.xmax - margin}
                                       : hull.x_between(y - margin, y + cell + margin);
      if (x.empty() || x.high + margin < origin.x || x.low - margin > origin.x + columns * cell) {
        continue;
      }
      visit(row, column_of(x.low - margin), column_of(x.high + margin));
    }
  }

 private:
  static int32_t nearest(double place, int32_t count) {
    return static_cast<int32_t>(std::min(std::max(0.0, place), count - 1.0));
  }
};

}  // namespace underfoot
