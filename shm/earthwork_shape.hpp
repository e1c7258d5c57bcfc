// The shape of craters and berms. It is a polynomial, so that a ray can be solved exactly and every
// machine gets the same bits.
#pragma once

#include <algorithm>
#include <cmath>

#include "base/plan_vectors.hpp"

namespace underfoot {

/// How far the outdoor ground has moved up at a point, and the gradient of that.
struct Displacement {
  double z = 0, slope_x = 0, slope_y = 0;
  bool moves = false;  ///< A crater and a berm may cancel each other, and still count.

  Displacement operator+(const Displacement& other) const noexcept {
    return {z + other.z, slope_x + other.slope_x, slope_y + other.slope_y, moves || other.moves};
  }
};

/// Values of t on the line origin + step * t.
struct LineSpan {
  double from = -INFINITY, to = INFINITY;

  static constexpr LineSpan none() { return {INFINITY, -INFINITY}; }
  bool empty() const noexcept { return from > to; }
  /// The part on which `start` + `rate` * t lies between `low` and `high`.
  LineSpan between(double start, double rate, double low, double high) const noexcept {
    if (std::abs(rate) < 1e-100) return start >= low && start <= high ? *this : none();
    const double first = (low - start) / rate, second = (high - start) / rate;
    const LineSpan part{std::max(from, std::min(first, second)),
                        std::min(to, std::max(first, second))};
    return part.empty() ? none() : part;
  }
  LineSpan within(const Box& box, Point origin, Point step) const noexcept {
    return between(origin.x, step.x, box.xmin, box.xmax)
        .between(origin.y, step.y, box.ymin, box.ymax);
  }
  LineSpan joined(const LineSpan& other) const noexcept {
    return {std::min(from, other.from), std::max(to, other.to)};
  }
};

/// A crater, or one straight piece of a berm. At a distance d from the segment, up to `reach`, it
/// raises the ground by rise * (1 - (d / reach)^2)^2.
struct EarthworkPart {
  /// A segment whose squared length is less than this counts as a point.
  static constexpr double kPoint = 1e-18;

  Point from, to;  ///< The same for a crater.
  double reach = 0;
  double rise = 0;  ///< Negative for a crater.

  bool is_berm() const noexcept { return rise > 0; }
  Point run() const noexcept { return to - from; }

  /// From the nearest point of the segment to `p`.
  Point offset_of(Point p) const noexcept {
    const Point offset = p - from, way = run();
    const double along = dot(offset, way), whole = dot(way, way);
    if (along <= 0 || whole < kPoint) return offset;
    return along >= whole ? p - to : offset - way * (along / whole);
  }

  Displacement displacement_at(Point offset) const noexcept {
    const double squared = dot(offset, offset), squared_reach = reach * reach;
    if (!(squared < squared_reach)) return {};
    const double share = 1 - squared / squared_reach, pull = -4 * rise * share / squared_reach;
    return {rise * share * share, pull * offset.x, pull * offset.y, true};
  }

  /// Where a line is within reach.
  LineSpan span_of(Point origin, Point step) const noexcept {
    const LineSpan first = span_around(origin - from, step);
    const Point offset = origin - from, way = run();
    const double whole = dot(way, way);
    if (whole < kPoint) return first;
    const double side = reach * std::sqrt(whole);
    return LineSpan{}
        .between(dot(offset, way), dot(step, way), 0, whole)
        .between(cross(way, offset), cross(way, step), -side, side)
        .joined(first)
        .joined(span_around(origin - to, step));
  }

 private:
  LineSpan span_around(Point offset, Point step) const noexcept {
    const double speed = dot(step, step);
    if (speed < 1e-100) return dot(offset, offset) < reach * reach ? LineSpan{} : LineSpan::none();
    const double nearest = -dot(offset, step) / speed;
    const Point miss = offset + step * nearest;
    const double room = reach * reach - dot(miss, miss);
    if (!(room > 0)) return LineSpan::none();
    const double half = std::sqrt(room / speed);
    return {nearest - half, nearest + half};
  }
};

}  // namespace underfoot
