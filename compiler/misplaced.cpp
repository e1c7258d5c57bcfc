#include "compiler/misplaced.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/geo/hull.hpp"
#include "compiler/source/fit/volumes.hpp"

namespace underfoot {
namespace {

constexpr size_t kLandmarks = 1024;
/// A source that replaces the ground should meet it somewhere; one that is added may be a bridge.
constexpr double kMostStep = 1;
constexpr double kMostHeadroom = 30;

/// How far the lowest surface of `source` is above the top of `earlier`, where both have one.
std::vector<double> heights_above(const Source& source, const Source& earlier) {
  std::vector<Point> points;
  source.add_landmarks(overlap_of(source.bounds(), earlier.bounds()), kLandmarks, points);
  Columns own, under;
  source.sample(points, own);
  earlier.sample(points, under);
  std::vector<double> heights;
  for (size_t i = 0; i < points.size(); ++i) {
    if (own[i].empty() || under[i].empty()) continue;
    heights.push_back(own[i].front().z - under[i].back().z);
  }
  std::sort(heights.begin(), heights.end());
  return heights;
}

/// A draped source's heights are counted from the ground, so ones far from 0 are probably absolute.
bool warn_if_lifted(const std::string& name, const Source& source, Combine how,
                    Reporter& reporter) {
  std::vector<Point> points;
  source.add_landmarks(source.bounds(), kLandmarks, points);
  Columns columns;
  source.sample(points, columns);
  double nearest = INFINITY;
  for (const Surface& surface : columns.all()) nearest = std::min(nearest, std::abs(surface.z));
  if (std::isinf(nearest) || nearest <= kMostStep) return false;
  reporter.warn(fmt::format(
      "{}: {}, so its heights are added to the ground's, and it stays {:.1f} m or more from "
      "it; if they are absolute, set combine = \"grade\", or take the z out of `place`",
      name, how == Combine::drape ? "is draped" : "follows the ground", nearest));
  return true;
}

}  // namespace

bool warn_if_misplaced(const SourceSpec& spec, const Source& source, const Source& earlier,
                       Combine how, Reporter& reporter) {
  const std::string name = spec.course ? spec.where + ": the course" : spec.path.string();
  const Box own = source.bounds(), others = earlier.bounds();
  if (!own.touches(others)) {
    const double gap = std::hypot(std::max({0.0, own.xmin - others.xmax, others.xmin - own.xmax}),
                                  std::max({0.0, own.ymin - others.ymax, others.ymin - own.ymax}));
    if (how != Combine::drape && gap < std::hypot(own.width(), own.height()) / 2) return false;
    reporter.warn(fmt::format(
        "{}: lies at ({:.0f}, {:.0f}), {:.0f} m from the sources before it at ({:.0f}, {:.0f}); "
        "check its place, crs and units",
        name, own.xmin, own.ymin, gap, others.xmin, others.ymin));
    return true;
  }
  if (how == Combine::tunnel) return false;
  if (how == Combine::drape || how == Combine::follow)
    return warn_if_lifted(name, source, how, reporter);
  const std::vector<double> heights = heights_above(source, earlier);
  const double most = how == Combine::replace ? kMostStep : kMostHeadroom;
  if (heights.empty() || (heights.front() <= most && heights.back() >= -most)) return false;
  const double typical = heights[heights.size() / 2];
  reporter.warn(fmt::format(
      "{}: lies about {:.1f} m {} the sources before it, and meets them nowhere; if that is not "
      "meant, set z_offset, z_units or combine = \"{}\"{}",
      name, std::abs(typical), typical > 0 ? "above" : "below",
      how == Combine::grade ? "follow" : "drape",
      how == Combine::grade ? "" : ", or cut and fill the ground to meet it with \"grade\""));
  return true;
}

void warn_if_replaced(size_t part, const Source& before, const Source& after, Reporter& reporter) {
  constexpr double kPoints = 1000;
  const Source &road = *before.parts()[part], &later = *after.parts().back();
  if (!road.bounds().touches(later.bounds())) return;
  const std::vector<Box> boxes = boxes_of(road.details());
  double whole = 0, lost = 0;
  Columns own, was, is;
  fit::spread_points(boxes, kPoints, [&](std::span<const Point> points, double area) {
    road.sample(points, own);
    before.sample(points, was);
    after.sample(points, is);
    for (size_t k = 0; k < points.size(); ++k) {
      const auto shows = [&](const Columns& all) {
        return std::ranges::count(all[k], part, &Surface::source) > 0;
      };
      if (!own[k].empty()) whole += area;
      if (shows(was) && !shows(is)) lost += area;
    }
  });
  if (lost <= whole / 2) return;
  reporter.warn(fmt::format(
      "{}: {:.0f} % of it is replaced by {}, which comes later; list the ground first, then roads, "
      "then what stands on them",
      road.name(), std::min(100.0, 100 * lost / whole), later.name()));
}

}  // namespace underfoot
