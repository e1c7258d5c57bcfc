#include "compiler/source/fit/volumes.hpp"

#include <algorithm>
#include <numbers>

namespace underfoot::fit {

void spread_points(const std::vector<Box>& boxes, double count,
                   const std::function<void(std::span<const Point>, double)>& visit) {
  constexpr size_t kBatch = 1024;
  double area = 0;
  for (const Box& box : boxes) area += box.width() * box.height();
  const double apart = std::sqrt(area / count);
  if (!(apart > 0)) return;
  // Each point has its own place in its cell, so that no straight edge runs between two rows.
  Point within{0.5, 0.5};
  std::vector<Point> points;
  for (const Box& box : boxes) {
    const auto cells = [&](double side) { return std::max(1, static_cast<int>(side / apart)); };
    const int columns = cells(box.width()), rows = cells(box.height());
    const Point cell{box.width() / columns, box.height() / rows};
    for (int j = 0; j < rows; ++j) {
      for (int i = 0; i < columns; ++i) {
        within = {std::fmod(within.x + std::numbers::phi, 1.0),
                  std::fmod(within.y + std::numbers::sqrt2, 1.0)};
        points.push_back({box.xmin + (i + within.x) * cell.x, box.ymin + (j + within.y) * cell.y});
      }
      if (points.size() < kBatch && j + 1 < rows) continue;
      visit(points, cell.x * cell.y);
      points.clear();
    }
  }
}

Volumes measure_volumes(const Grading& grading) {
  constexpr double kPoints = 2e5;
  Volumes volumes;
  Columns earlier, own;
  std::vector<Surface> column;
  spread_points(grading.area(), kPoints, [&](std::span<const Point> points, double area) {
    grading.fitting().earlier->sample(points, earlier);
    grading.road().sample(points, own);
    for (size_t k = 0; k < points.size(); ++k) {
      column.assign(earlier[k].begin(), earlier[k].end());
      const double rise = grading.regrade(points[k], own[k], column, nullptr);
      (rise > 0 ? volumes.fill : volumes.cut) += std::abs(rise) * area;
    }
  });
  return volumes;
}

std::optional<double> balancing_rise(const Source& earlier, const Source& road,
                                     const std::function<Volumes(double)>& volumes_at) {
  constexpr double kPoints = 2e4, kCloseEnough = 5e-4;
  constexpr int kMostTrials = 16;
  const std::vector<Box> boxes = boxes_of(road.details());
  double area = 0, depth = 0;
  Columns under, own;
  spread_points(boxes, kPoints, [&](std::span<const Point> points, double each) {
    earlier.sample(points, under);
    road.sample(points, own);
    for (size_t k = 0; k < points.size(); ++k) {
      const Surface* ground = ground_of(under[k]);
      if (ground != nullptr && !own[k].empty())
        area += each, depth += each * (ground->z - own[k].front().z);
    }
  });
  if (area == 0) return std::nullopt;

  // The secant method, from the height that balances what lies under the road itself. A higher road
  // may need less fill, as more of it becomes a deck, so the steps are kept within bounds.
  double rise = depth / area, per_metre = area, last_rise = 0, last_surplus = 0;
  Interval range{-INFINITY, INFINITY};
  for (int trial = 0; trial < kMostTrials; ++trial) {
    const Volumes volumes = volumes_at(rise);
    const double surplus = volumes.fill - volumes.cut;
    (surplus > 0 ? range.high : range.low) = rise;
    if (trial > 0) per_metre = std::max(area / 4, (surplus - last_surplus) / (rise - last_rise));
    last_rise = rise, last_surplus = surplus;
    rise -= surplus / per_metre;
    if (rise < range.low || rise > range.high) rise = (range.low + range.high) / 2;
    if (std::abs(rise - last_rise) < kCloseEnough) break;
  }
  return std::round(rise * 1000) / 1000 + 0.0;
}

}  // namespace underfoot::fit
