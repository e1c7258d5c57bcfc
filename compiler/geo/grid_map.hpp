// From the database's coordinates to those of a file's own grid, and back.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/geo/crs.hpp"
#include "format/lattice.hpp"

namespace underfoot {

/// Takes (u, v) to origin + u * along_u + v * along_v.
struct Affine {
  Point origin, along_u{1, 0}, along_v{0, 1};

  Point operator()(Point p) const {
    return {origin.x + p.x * along_u.x + p.y * along_v.x,
            origin.y + p.x * along_u.y + p.y * along_v.y};
  }
  double determinant() const { return along_u.x * along_v.y - along_u.y * along_v.x; }
  /// The (u, v) that is taken to `p`.
  Point inverse(Point p) const {
    const double x = p.x - origin.x, y = p.y - origin.y;
    return {(x * along_v.y - y * along_v.x) / determinant(),
            (y * along_u.x - x * along_u.y) / determinant()};
  }
};

/// Grid coordinates, and how they change with x and with y.
struct GridPoint {
  Point at, per_x, per_y;
};

/// Const and thread-safe.
class GridMap {
 public:
  /// `grid` takes grid coordinates to `crs`. Longitudes are kept within 180 degrees of that of
  /// `centre`, a point of the grid. Throws Error, which begins with `where`.
  GridMap(const Affine& grid, const Crs& crs, const Crs& database, Point centre, std::string where);

  /// Whether both directions are affine, with no reprojection.
  bool is_affine() const { return outward_.scale() != 0; }
  /// Exact and slow. A point that cannot be converted becomes NaN.
  void to_database(std::span<Point> points) const;
  void to_grid_exactly(std::span<Point> points) const;
  /// The box around the image of a box, as far as it can be converted. If none of it can,
  /// xmin > xmax.
  Box to_database(const Box& box) const;
  Box to_grid_exactly(const Box& box) const;

  /// Keeps longitudes from jumping inside `area`, even where a worldwide grid ends. cover() does
  /// too.
  void centre_on(const Box& area);
  /// The offsets on the grid that lead to the same place: zero and, if x wraps around the
  /// planet as longitude does, a whole turn east and west.
  std::vector<Point> wraps() const;

  /// Prepares to_grid() for the points of `area`, aiming at 0.05 mm. Throws Error if the CRS fails
  /// there.
  void cover(const Box& area);
  /// Fast, continuous, and a function of `p` alone. Outside the covered area it is approximate.
  GridPoint to_grid(Point p) const {
    if (cells_ > 0) return interpolated(p);
    const double x = p.x - origin_.x, y = p.y - origin_.y;
    return {{x * per_x_.x + y * per_y_.x, x * per_x_.y + y * per_y_.y}, per_x_, per_y_};
  }

 private:
  GridPoint interpolated(Point p) const;
  double worst_error() const;

  Affine grid_;
  Transform outward_, inward_;
  double turn_, centre_x_;
  std::string where_;
  Point origin_, per_x_, per_y_;
  // With reprojection: cells_ x cells_ bicubic pieces, which share their 4 x 4 exact nodes.
  int cells_ = 0;
  Point cells_per_metre_;
  std::vector<Point> nodes_;
};

}  // namespace underfoot
