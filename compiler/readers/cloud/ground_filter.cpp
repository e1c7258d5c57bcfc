#include "compiler/readers/cloud/ground_filter.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "compiler/readers/cloud/smrf_corrections.hpp"
#include "compiler/readers/cloud/smrf_grid.hpp"

namespace underfoot {

namespace smrf {
namespace {

/// In metres. The cell doubles from the finest until the cloud fills enough of the cells.
constexpr double kFinestCell = 1, kCoarsestCell = 8;
// The other lengths are in cells.
constexpr int kWidestDisc = 18;
constexpr float kObjectStep = 0.2F, kObjectSlope = 0.1F;
constexpr float kGroundBand = 0.25F, kBandPerSlope = 1.25F;

/// A grid whose lines lie at multiples of the cell, with the lowest point in each of its cells.
class LowestPoints {
 public:
  LowestPoints(std::span<const FilterPoint> points, double cell) : cell_(cell) {
    FilterPoint most = corner_ = points.front();
    for (const auto [x, y, z] : points) {
      corner_ = {std::min(corner_.x, x), std::min(corner_.y, y), std::min(corner_.z, z)};
      most = {std::max(most.x, x), std::max(most.y, y), 0};
    }
    corner_.x = std::floor(corner_.x / cell) * cell;
    corner_.y = std::floor(corner_.y / cell) * cell;
    columns = int(in_cells(most).x) + 1;
    rows = int(in_cells(most).y) + 1;

    std::vector<const FilterPoint*> lowest(size_t(columns) * rows);
    for (const FilterPoint& point : points) {
      const FilterPoint place = in_cells(point);
      const FilterPoint*& best = lowest[size_t(place.y) * columns + size_t(place.x)];
      if (best == nullptr ||
          std::tie(point.z, point.x, point.y) < std::tie(best->z, best->x, best->y)) {
        best = &point;
      }
    }
    for (uint32_t at = 0; at < lowest.size(); ++at) {
      if (lowest[at] == nullptr) continue;
      const auto [x, y, z] = in_cells(*lowest[at]);
      candidates.push_back({float(x), float(y), float(z), at, true});
    }
  }

  FilterPoint in_cells(const FilterPoint& point) const {
    return {(point.x - corner_.x) / cell_, (point.y - corner_.y) / cell_,
            (point.z - corner_.z) / cell_};
  }

  /// Whether the squares of four by four cells that hold any point hold under two on average.
  bool is_sparse() const {
    const size_t squares_across = columns / 4 + 1;
    std::vector<uint8_t> is_held(squares_across * (rows / 4 + 1));
    for (const Candidate& point : candidates) {
      is_held[point.cell / columns / 4 * squares_across + point.cell % columns / 4] = 1;
    }
    return candidates.size() < 2 * size_t(std::count(is_held.begin(), is_held.end(), 1));
  }

  bool has_ground() const {
    return std::any_of(candidates.begin(), candidates.end(),
                       [](const Candidate& point) { return point.is_ground; });
  }

  /// Of the candidates that still count as ground.
  HeightGrid heights() const {
    HeightGrid grid = HeightGrid::empty(columns, rows);
    for (const Candidate& point : candidates) {
      if (point.is_ground) grid.z[point.cell] = point.z;
    }
    return grid;
  }

  void drop(const std::vector<uint8_t>& cells) {
    for (Candidate& point : candidates) point.is_ground &= cells[point.cell] == 0;
  }

  int columns, rows;
  std::vector<Candidate> candidates;

 private:
  double cell_;
  FilterPoint corner_;
};

HeightGrid slopes_of(const HeightGrid& grid) {
  HeightGrid slopes = grid;
  // The differences are one-sided at the rim.
  const auto span = [](int at, int count) { return at > 0 && at + 1 < count ? 2.0F : 1.0F; };
  for (int y = 0; y < grid.rows; ++y) {
    for (int x = 0; x < grid.columns; ++x) {
      const float east = (grid.at(x + 1, y) - grid.at(x - 1, y)) / span(x, grid.columns);
      const float north = (grid.at(x, y + 1) - grid.at(x, y - 1)) / span(y, grid.rows);
      slopes.z[size_t(y) * grid.columns + x] = std::sqrt(east * east + north * north);
    }
  }
  return slopes;
}

/// Bilinear between the middles of the cells.
double between_cells(const HeightGrid& grid, const FilterPoint& place) {
  const int x = int(std::floor(place.x - 0.5)), y = int(std::floor(place.y - 0.5));
  const double east = place.x - 0.5 - x, north = place.y - 0.5 - y;
  const auto along = [&](int row) {
    return grid.at(x, row) * (1 - east) + grid.at(x + 1, row) * east;
  };
  return along(y) * (1 - north) + along(y + 1) * north;
}

std::vector<uint8_t> verdicts(std::span<const FilterPoint> points) {
  LowestPoints lowest(points, kFinestCell);
  for (double cell = 2 * kFinestCell; lowest.is_sparse(); cell *= 2) {
    // Points this far apart say nothing about each other, so none can be told from the ground.
    if (cell > kCoarsestCell) return std::vector<uint8_t>(points.size(), 1);
    lowest = LowestPoints(points, cell);
  }
  std::vector<uint8_t> is_ground(points.size());
  lowest.drop(strays(lowest.heights()));
  if (!lowest.has_ground()) return is_ground;
  lowest.drop(cut_by_openings(filled(lowest.heights()), kWidestDisc, kObjectStep, kObjectSlope));
  correct_verdicts(lowest.candidates, lowest.columns, lowest.rows);
  if (!lowest.has_ground()) return is_ground;

  const HeightGrid ground = filled(lowest.heights()), slopes = slopes_of(ground);
  for (size_t at = 0; at < points.size(); ++at) {
    const FilterPoint place = lowest.in_cells(points[at]);
    is_ground[at] = std::abs(place.z - between_cells(ground, place)) <
                    kGroundBand + kBandPerSlope * between_cells(slopes, place);
  }
  return is_ground;
}

}  // namespace
}  // namespace smrf

std::vector<uint8_t> find_ground(std::span<const FilterPoint> points) {
  return points.empty() ? std::vector<uint8_t>() : smrf::verdicts(points);
}

}  // namespace underfoot
