// The cells under a ray, in order, each of its own zone's level. A cell is chosen by integers from
// the one before, so rounding can neither skip one nor leave a stretch of the ray in none.
#pragma once

#include "runtime/query/geometry_query.hpp"
#include "runtime/query/locate.hpp"

namespace underfoot {

/// x and y are in cells of the finest level and z in metres; the step is for a metre along the ray.
struct RayLine {
  Vector origin, step;

  Vector at(double distance) const noexcept { return origin + step * distance; }
};

/// Distances along a ray.
struct Stretch {
  double from, to;

  bool empty() const noexcept { return !(from <= to); }
  /// The part on which one coordinate lies between `low` and `high`.
  Stretch between(double origin, double step, double low, double high) const noexcept {
    if (step == 0) return origin >= low && origin <= high ? *this : Stretch{1, 0};
    const double first = (low - origin) / step, second = (high - origin) / step;
    return {std::max(from, std::min(first, second)), std::min(to, std::max(first, second))};
  }
};

struct RayCell {
  const RecentZone* zone;  ///< Valid until the cursor's next query.
  CellRect rect;           ///< In cells of the finest level, cut to the zone.
  Stretch stretch;
  Point entered_by;  ///< The unit step from the cell before.

  Position corner() const noexcept {
    return {position_of_cell(rect.x0), position_of_cell(rect.y0)};
  }
  /// The nearest point that a query surely finds in this cell.
  Point inside(const Vector& point) const noexcept {
    constexpr double kInset = 0x1p-16;
    return {std::clamp(point.x, rect.x0 + kInset, rect.x1 - kInset),
            std::clamp(point.y, rect.y0 + kInset, rect.y1 - kInset)};
  }
};

class RayWalk {
 public:
  /// `whole` is not empty, and lies over the terrain's rectangle.
  RayWalk(Cursor& cursor, const RayLine& line, Stretch whole) noexcept
      : cursor_(cursor), line_(line), extent_(cursor.view.header->extent), end_(whole.to) {
    const Vector start = line.at(whole.from);
    enter(index(start.x, extent_.x0, extent_.x1), index(start.y, extent_.y0, extent_.y1),
          whole.from, {});
  }

  const RayCell& cell() const noexcept { return cell_; }

  /// False at the end of the ray.
  UF_INLINE bool advance() noexcept {
    const double distance = cell_.stretch.to;
    if (distance >= end_) return false;
    const CellRect& rect = cell_.rect;
    const Vector point = line_.at(distance);
    if (leaves_by_x_) {
      const bool east = line_.step.x > 0;
      enter(east ? rect.x1 : rect.x0 - 1, index(point.y, rect.y0, rect.y1), distance,
            {east ? 1.0 : -1.0, 0});
    } else {
      const bool north = line_.step.y > 0;
      enter(index(point.x, rect.x0, rect.x1), north ? rect.y1 : rect.y0 - 1, distance,
            {0, north ? 1.0 : -1.0});
    }
    return true;
  }

 private:
  /// Rounds as a query does, so that both take the same side of a border.
  static int32_t index(double cells, int32_t low, int32_t end) noexcept {
    const double near = std::clamp<double>(cells, low, end - 0.5);
    return cell_of(PositionScale::position({near, 0}).x);
  }

  /// Where the ray crosses into the next cell on one axis. There is none beyond the rim.
  static double exit(double origin, double step, int32_t low, int32_t high, int32_t rim_low,
                     int32_t rim_high) noexcept {
    if (step > 0 && high < rim_high) return (high - origin) / step;
    if (step < 0 && low > rim_low) return (low - origin) / step;
    return INFINITY;
  }

  UF_INLINE void enter(int32_t i, int32_t j, double distance, Point by) noexcept {
    const RecentZone* zone = zone_at(cursor_, {position_of_cell(i), position_of_cell(j)});
    const int32_t size = 1 << zone->shift, x0 = i & -size, y0 = j & -size;
    const CellRect rect =
        CellRect{x0, y0, x0 + size, y0 + size}.clipped(cursor_.view.zones[zone->id].rect);
    const double by_x =
        exit(line_.origin.x, line_.step.x, rect.x0, rect.x1, extent_.x0, extent_.x1);
    const double by_y =
        exit(line_.origin.y, line_.step.y, rect.y0, rect.y1, extent_.y0, extent_.y1);
    leaves_by_x_ = by_x <= by_y;
    cell_ = {zone, rect, {distance, std::clamp(std::min(by_x, by_y), distance, end_)}, by};
  }

  Cursor& cursor_;
  RayLine line_;
  CellRect extent_;
  double end_;
  RayCell cell_;
  bool leaves_by_x_ = false;
};

}  // namespace underfoot
