#include "compiler/readers/cloud/density.hpp"

#include <numeric>

namespace underfoot::cloud {
namespace {

constexpr size_t kFewestSampled = 20'000, kMostSampled = 400'000;
/// The density is that of the smallest cells in which the median point has this many others.
constexpr size_t kPointsInCell = 24;
/// In metres. No wheel feels more detail than the least gives.
constexpr double kLeastPitch = 1.0 / 16, kMostPitch = 256;

/// Those in a square that has enough of them, and not too many.
std::vector<CloudPoint> points_around(const PointStore& store, Steps steps, Spot centre) {
  const SpotBox all = store.tiles().box();
  std::vector<CloudPoint> points;
  int64_t too_small = 0, too_large = 2 * kFarthestSpot;
  while (points.size() < kFewestSampled && too_large - too_small > 1) {
    const int64_t half =
        std::min(too_small + too_small / 2 + steps.count(1), std::midpoint(too_small, too_large));
    const SpotBox box = SpotBox::of(centre).grown(half);
    std::vector<CloudPoint> more;
    if (!store.gather(box, kAnyKind, more, kMostSampled)) {
      too_large = half;
      continue;
    }
    too_small = half;
    points = std::move(more);
    if (box.joined(all) == box) break;
  }
  return points;
}

/// Drops those that lie far from most of the others.
void drop_strays(std::vector<CloudPoint>& points) {
  const auto quantile = [&](size_t quarters, auto&& value_of) {
    const auto at = points.begin() + std::ssize(points) * static_cast<ptrdiff_t>(quarters) / 4;
    std::ranges::nth_element(points, at, {}, value_of);
    return value_of(*at);
  };
  const Spot middle{quantile(2, [](const CloudPoint& p) { return p.at.x; }),
                    quantile(2, [](const CloudPoint& p) { return p.at.y; })};
  const auto away = [&](const CloudPoint& p) { return squared_distance(p.at, middle); };
  const double most = 100 * quantile(3, away);
  std::erase_if(points, [&](const CloudPoint& p) { return away(p) > most; });
}

/// How many others share a cell with the median point, in cells of 4^`level` of the order's own.
size_t usual_company(const HilbertOrder& order, size_t count, int level) {
  std::vector<size_t> company(count);
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && order.cell(end) >> 2 * level == order.cell(first) >> 2 * level) ++end;
    std::fill_n(&company[first], end - first, end - first - 1);
  }
  std::ranges::nth_element(company, company.begin() + std::ssize(company) / 2);
  return company[count / 2];
}

}  // namespace

double measure_pitch(const PointStore& store, Steps steps, Spot near) {
  const Spot centre = PointFinder(store).nearest(near, kAnyKind).value_or(CloudPoint{near}).at;
  std::vector<CloudPoint> points = points_around(store, steps, centre);
  if (points.empty()) return kLeastPitch;
  drop_strays(points);
  Extent extent;
  for (const CloudPoint& p : points) extent.add(p);
  const Box box = steps.box(extent.box);
  double area_of_point = box.width() * box.height() / static_cast<double>(points.size());
  // The points may lie in strips or patches, and small cells pass over the gaps between those.
  const HilbertOrder order(points);
  for (int level = 0; level <= HilbertOrder::kLevels; ++level) {
    const size_t company = usual_company(order, points.size(), level);
    if (company < kPointsInCell) continue;
    const double side = steps.metres(order.cell_side() << level);
    area_of_point = std::min(area_of_point, side * side / static_cast<double>(company));
    break;
  }
  // The factor keeps the round densities of 1, 4 and 16 points a square metre clear of a change.
  const double distance = std::clamp(1.2 * std::sqrt(area_of_point), kLeastPitch, kMostPitch);
  return std::ldexp(1.0, std::ilogb(distance));
}

}  // namespace underfoot::cloud
