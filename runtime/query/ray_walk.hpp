// The cells under a ray, in order, each of its own zone's level. A cell is chosen by integers from
// the one before, so rounding can neither skip one nor leave a stretch of the ray in none. Where
// the ray is above the height pyramid, the walk can pass over many cells at once.
#pragma once

#include "runtime/query/column.hpp"
#include "runtime/query/cut_cell.hpp"
#include "runtime/query/geometry_query.hpp"

namespace underfoot {

/// x and y are in cells of the finest level and z in metres; the step is for a metre along the ray.
struct RayLine {
  Vec3 origin, step;

  Vec3 at(double distance) const noexcept { return origin + step * distance; }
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

/// In cells of the finest level.
inline constexpr double kCellInset = 0x1p-16;

/// The nearest point that a query surely finds in these cells.
UF_INLINE Point inside_of(const CellRect& rect, const Vec3& point) noexcept {
  return {std::min(std::max(point.x, rect.x0 + kCellInset), rect.x1 - kCellInset),
          std::min(std::max(point.y, rect.y0 + kCellInset), rect.y1 - kCellInset)};
}

struct RayCell {
  const RecentZone* zone;  ///< Valid until the cursor's next query.
  CellRect rect;           ///< In cells of the finest level, cut to the zone.
  Stretch stretch;
  Point entered_by;  ///< The unit step from the cell before.

  Position corner() const noexcept {
    return {position_of_cell(rect.x0), position_of_cell(rect.y0)};
  }
};

/// Makes the page at `p`, which lies in this zone, the current one. False if it is not resident.
UF_INLINE bool reach_page(Cursor& cursor, const RecentZone& zone, Position p) noexcept {
  return (cursor.page.rect.holds(p) && cursor.page.is_intact()) || enter_page(cursor, zone, p);
}

/// Of the current page. What is read from it counts only if the page is intact afterwards.
UF_INLINE const HeightPyramid& current_pyramid(const Cursor& cursor) noexcept {
  return cursor.slots.sheets[cursor.page.slot].pyramid;
}

/// The part of the current page that lies in its zone, in cells of the finest level.
UF_INLINE CellRect cells_of(const CurrentPage& page) noexcept {
  const PositionRect& rect = page.rect;
  return {cell_of(rect.x0), cell_of(rect.y0), cell_of(rect.x0 + rect.width),
          cell_of(rect.y0 + rect.height)};
}

/// The cells that are not on the terrain's rim, where a ray goes on a little beyond the last cell.
UF_INLINE CellRect within_rim(const Cursor& cursor) noexcept {
  const CellRect& extent = cursor.view.header->extent;
  return {extent.x0 + 1, extent.y0 + 1, extent.x1 - 1, extent.y1 - 1};
}

/// What RayWalk::skip() passed over.
struct Skip {
  uint32_t squares = 0;
  Stretch last{0, 0};  ///< Of the last square that has any length.
  bool ends_ray = false;
};

class RayWalk {
 public:
  /// `whole` is not empty, and lies over the terrain's rectangle.
  RayWalk(Cursor& cursor, const RayLine& line, Stretch whole) noexcept
      : cursor_(cursor), line_(line), extent_(cursor.view.header->extent), end_(whole.to) {
    const Vec3 start = line.at(whole.from);
    enter(index(start.x, extent_.x0, extent_.x1), index(start.y, extent_.y0, extent_.y1),
          whole.from, {});
  }

  const RayCell& cell() const noexcept { return cell_; }

  /// False at the end of the ray.
  UF_INLINE bool advance() noexcept {
    if (cell_.stretch.to >= end_) return false;
    enter_at_exit({cell_.rect, cell_.stretch, leaves_by_x_}, true);
    return true;
  }

  /// Passes over the squares in which the ray is more than `lift` metres above everything, from
  /// this cell on, and over `most` at most. Unless it reaches the end of the ray, it stops at the
  /// far border of the last square, in a cell of no length, because there may be a step at that
  /// border.
  __attribute__((noinline)) Skip skip(double lift, uint64_t most) noexcept {
    Skip made;
    Passage last{}, square{};
    while (made.squares < most && find_clear_square(lift, square)) {
      const bool has_length = square.stretch.to > square.stretch.from;
      if (made.squares == 0 && !has_length) break;
      if (square.stretch.to >= end_) return {.ends_ray = true};
      ++made.squares;
      if (has_length) made.last = square.stretch;
      last = square;
      enter_at_exit(square, true);
    }
    if (made.squares > 0) enter_at_exit(last, false);
    return made;
  }

 private:
  /// A rectangle of cells that the ray passes through.
  struct Passage {
    CellRect rect;
    Stretch stretch;
    bool leaves_by_x;
  };

  /// Finds the widest square of the pyramid that holds the cell, and in which the rest of the ray's
  /// way is more than `lift` above the top. In blocking mode this loads the cell's page.
  UF_INLINE bool find_clear_square(double lift, Passage& out) noexcept {
    do {
      if (!reach_page(cursor_, *cell_.zone, cell_.corner())) continue;
      const bool is_found = find_clear_square_in_page(lift, out);
      if (cursor_.page.is_intact()) return is_found;
    } while (load_on_demand(cursor_));
    return false;
  }

  UF_INLINE bool find_clear_square_in_page(double lift, Passage& out) const noexcept {
    const CurrentPage& page = cursor_.page;
    const HeightPyramid& pyramid = current_pyramid(cursor_);
    const PagePoint at = page.point(cell_.corner());
    const uint32_t i = at.x >> kFractionBits, j = at.y >> kFractionBits;
    const auto height_at = [&](double distance) {
      return (line_.origin.z + line_.step.z * distance - lift) / kHeightUnit;
    };
    // A ray that is under a top in this cell is under it in every square around the cell.
    const double lowest = height_at(line_.step.z < 0 ? cell_.stretch.to : cell_.stretch.from);
    const auto is_clear = [&](uint32_t shift, int32_t top) __attribute__((always_inline)) {
      if (lowest <= top) return false;
      out = passage(square_at(cell_.rect.x0, cell_.rect.y0, page.shift + shift, *cell_.zone),
                    cell_.stretch.from);
      return height_at(out.stretch.to) > top;
    };
    const int32_t smallest = read_racing(pyramid.top_at<2>(i, j));
    if (lowest > smallest) {
      if (is_clear(kPageShift, read_racing(&pyramid.page)) ||
          is_clear(4, read_racing(pyramid.top_at<4>(i, j))) || is_clear(2, smallest))
        return true;
    }
    const ResidentCuts cuts = current_cuts(cursor_);
    if (!cuts.exist()) return false;
    out = {cell_.rect, cell_.stretch, leaves_by_x_};
    return lowest >
           1.0 * smallest - (read_racing(&cuts.tops()[at.cell()]) >> 1) * cell_top::kDropUnit;
  }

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

  /// The cell between `low` and `end` on one axis that the ray is in at `distance`. The distances
  /// of the borders decide, so the walk reaches the same cells whatever it has passed over.
  static int32_t index_at(double origin, double step, double distance, int32_t low,
                          int32_t end) noexcept {
    if (end - low == 1) return low;
    const double at = origin + step * distance;
    const int32_t near = index(at, low, end);
    if (step == 0 || std::abs(at - near - 0.5) < 0.499) return near;
    const auto is_above = [&](int32_t border) {
      return ((border - origin) / step <= distance) == (step > 0);
    };
    if (near > low && !is_above(near)) return near - 1;
    return near + 1 < end && is_above(near + 1) ? near + 1 : near;
  }

  /// The square of 2^shift cells of the finest level that holds cell (i, j), cut to the zone.
  UF_INLINE CellRect square_at(int32_t i, int32_t j, uint32_t shift,
                               const RecentZone& zone) const noexcept {
    const int32_t size = 1 << shift, x0 = i & -size, y0 = j & -size;
    return CellRect{x0, y0, x0 + size, y0 + size}.clipped(cursor_.view.zones[zone.id].rect);
  }

  UF_INLINE Passage passage(const CellRect& rect, double from) const noexcept {
    const double by_x =
        exit(line_.origin.x, line_.step.x, rect.x0, rect.x1, extent_.x0, extent_.x1);
    const double by_y =
        exit(line_.origin.y, line_.step.y, rect.y0, rect.y1, extent_.y0, extent_.y1);
    return {rect, {from, std::clamp(std::min(by_x, by_y), from, end_)}, by_x <= by_y};
  }

  /// Enters the cell `beyond` the place where the ray leaves a rectangle, or else the one before
  /// it.
  UF_INLINE void enter_at_exit(const Passage& left, bool beyond) noexcept {
    const CellRect& rect = left.rect;
    const double distance = left.stretch.to;
    const int32_t out = beyond ? 1 : 0;
    const auto& [origin, step] = line_;
    if (left.leaves_by_x) {
      enter(step.x > 0 ? rect.x1 - 1 + out : rect.x0 - out,
            index_at(origin.y, step.y, distance, rect.y0, rect.y1), distance,
            {step.x > 0 ? 1.0 : -1.0, 0});
    } else {
      enter(index_at(origin.x, step.x, distance, rect.x0, rect.x1),
            step.y > 0 ? rect.y1 - 1 + out : rect.y0 - out, distance, {0, step.y > 0 ? 1.0 : -1.0});
    }
  }

  UF_INLINE void enter(int32_t i, int32_t j, double distance, Point by) noexcept {
    const RecentZone* zone = zone_at(cursor_, {position_of_cell(i), position_of_cell(j)});
    const Passage through = passage(square_at(i, j, zone->shift, *zone), distance);
    leaves_by_x_ = through.leaves_by_x;
    cell_ = {zone, through.rect, through.stretch, by};
  }

  Cursor& cursor_;
  RayLine line_;
  CellRect extent_;
  double end_;
  RayCell cell_;
  bool leaves_by_x_ = false;
};

}  // namespace underfoot
