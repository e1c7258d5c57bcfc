#include "compiler/geo/grid_map.hpp"

#include <array>
#include <limits>

#include "base/error.hpp"

namespace underfoot {
namespace {

constexpr double kWantedError = 5e-5;
/// A datum shift from a grid file has kinks, which no cubic can follow within the wanted error.
constexpr double kGreatestError = 2;
constexpr int kMostCells = 64;
constexpr int kStepsAcrossBox = 64;

/// Lagrange weights, and their derivatives, of nodes 0, 1, 2 and 3.
struct Cubic {
  explicit Cubic(double t) {
    const double a = t, b = t - 1, c = t - 2, d = t - 3;
    constexpr double kSixth = 1.0 / 6;
    weight = {-b * c * d * kSixth, a * c * d / 2, -a * b * d / 2, a * b * c * kSixth};
    slope = {-(b * c + b * d + c * d) * kSixth, (a * c + a * d + c * d) / 2,
             -(a * b + a * d + b * d) / 2, (a * b + a * c + b * c) * kSixth};
  }
  std::array<double, 4> weight, slope;
};

void add_scaled(Point& sum, Point p, double factor) {
  sum.x += p.x * factor;
  sum.y += p.y * factor;
}

/// (steps + 1)^2 points from corner to corner.
std::vector<Point> points_across(const Box& box, int steps) {
  std::vector<Point> points;
  for (int j = 0; j <= steps; ++j) {
    for (int i = 0; i <= steps; ++i) {
      points.push_back({std::lerp(box.xmin, box.xmax, static_cast<double>(i) / steps),
                        std::lerp(box.ymin, box.ymax, static_cast<double>(j) / steps)});
    }
  }
  return points;
}

/// A curved side can bulge between the points, by less than its greatest second difference.
Box box_around_image(const std::vector<Point>& points, int steps) {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  Box box{kFar, kFar, -kFar, -kFar};
  double bulge = 0;
  const size_t side = steps + 1;
  for (size_t k = 0; k < points.size(); ++k) {
    const Point p = points[k];
    if (std::isnan(p.x)) continue;
    box = box.joined({p.x, p.y, p.x, p.y});
    if (k % side == 0 || k % side == side - 1 || k < side || k + side >= points.size()) continue;
    for (const size_t step : {size_t{1}, side}) {
      const Point a = points[k - step], b = points[k + step];
      bulge = std::max(bulge, std::hypot(a.x + b.x - 2 * p.x, a.y + b.y - 2 * p.y));
    }
  }
  return box.grown(bulge);
}

}  // namespace

GridMap::GridMap(const Affine& grid, const Crs& crs, const Crs& database, Point centre,
                 std::string where)
    : grid_(grid),
      outward_(crs, database, where),
      inward_(database, crs, where),
      turn_(is_affine() ? 0 : crs.turn()),
      centre_x_(grid(centre).x),
      where_(std::move(where)) {
  if (!is_affine()) return;
  origin_ = outward_(grid.origin);
  const Affine linear{{}, outward_(grid.along_u), outward_(grid.along_v)};
  per_x_ = linear.inverse({1, 0});
  per_y_ = linear.inverse({0, 1});
}

void GridMap::to_database(std::span<Point> points) const {
  for (Point& p : points) p = grid_(p);
  outward_.apply(points);
}

void GridMap::to_grid_exactly(std::span<Point> points) const {
  inward_.apply(points);
  for (Point& p : points) p = grid_.inverse({longitude_near(p.x, centre_x_, turn_), p.y});
}

Box GridMap::to_database(const Box& box) const {
  const int steps = is_affine() ? 1 : kStepsAcrossBox;
  std::vector<Point> points = points_across(box, steps);
  to_database(points);
  return box_around_image(points, steps);
}

Box GridMap::to_grid_exactly(const Box& box) const {
  const int steps = is_affine() ? 1 : kStepsAcrossBox;
  std::vector<Point> points = points_across(box, steps);
  to_grid_exactly(points);
  return box_around_image(points, steps);
}

void GridMap::centre_on(const Box& area) {
  if (turn_ == 0) return;
  const Point centre = inward_({area.xmin + area.width() / 2, area.ymin + area.height() / 2});
  if (std::isfinite(centre.x)) centre_x_ = longitude_near(centre.x, centre_x_, turn_);
}

std::vector<Point> GridMap::wraps() const {
  if (turn_ == 0) return {{0, 0}};
  const Point step = Affine{{}, grid_.along_u, grid_.along_v}.inverse({turn_, 0});
  return {{0, 0}, step, {-step.x, -step.y}};
}

void GridMap::cover(const Box& area) {
  if (is_affine()) return;
  origin_ = {area.xmin, area.ymin};
  centre_on(area);
  double error = 0;
  for (int cells = 1; cells == 1 || (cells <= kMostCells && error > kWantedError); cells *= 2) {
    cells_ = cells;
    cells_per_metre_ = {cells / area.width(), cells / area.height()};
    nodes_ = points_across(area, 3 * cells);
    to_grid_exactly(nodes_);
    error = worst_error();
  }
  if (!(error <= kGreatestError)) {
    throw Error(where_ +
                ": cannot be reprojected to the database's CRS over its whole area; crop it, or "
                "set the layout's crs to one that suits it");
  }
}

/// In metres, midway between the outer nodes of each piece, where a cubic is worst. May be NaN.
double GridMap::worst_error() const {
  std::vector<Point> points;
  for (int j = 0; j < cells_; ++j) {
    for (int i = 0; i < cells_; ++i) {
      for (const Point in : {Point{1.0 / 6, 1.0 / 6}, Point{1.0 / 6, 1}, Point{1, 1.0 / 6}}) {
        points.push_back({origin_.x + (i + in.x) / cells_per_metre_.x,
                          origin_.y + (j + in.y) / cells_per_metre_.y});
      }
    }
  }
  std::vector<Point> exact = points;
  to_grid_exactly(exact);
  double worst = 0;
  for (size_t k = 0; k < points.size(); ++k) {
    const GridPoint near = interpolated(points[k]);
    const Point miss = Affine{near.at, near.per_x, near.per_y}.inverse(exact[k]);
    if (std::isnan(miss.x + miss.y)) return miss.x + miss.y;
    worst = std::max(worst, std::hypot(miss.x, miss.y));
  }
  return worst;
}

GridPoint GridMap::interpolated(Point p) const {
  const double s = (p.x - origin_.x) * cells_per_metre_.x;
  const double t = (p.y - origin_.y) * cells_per_metre_.y;
  const auto cell_of = [&](double c) {
    return c > 0 ? static_cast<int>(std::min(c, cells_ - 1.0)) : 0;
  };
  const int i = cell_of(s), j = cell_of(t);
  const Cubic across(3 * (s - i)), up(3 * (t - j));
  const size_t stride = 3 * cells_ + 1;
  const Point* node = &nodes_[3 * (j * stride + i)];
  GridPoint out;
  for (int row = 0; row < 4; ++row, node += stride) {
    Point value, slope;
    for (int k = 0; k < 4; ++k) {
      add_scaled(value, node[k], across.weight[k]);
      add_scaled(slope, node[k], across.slope[k]);
    }
    add_scaled(out.at, value, up.weight[row]);
    add_scaled(out.per_x, slope, up.weight[row] * 3 * cells_per_metre_.x);
    add_scaled(out.per_y, value, up.slope[row] * 3 * cells_per_metre_.y);
  }
  return out;
}

}  // namespace underfoot
