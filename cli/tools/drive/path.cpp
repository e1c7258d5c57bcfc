#include "cli/tools/drive/path.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace underfoot {
namespace {

/// Points closer than this, in metres, are one.
constexpr double kSamePlace = 1e-6;
/// Ends further apart in height than this are on different decks, as on a helical ramp.
constexpr double kSameLevel = 0.5;

double ground_distance(const PointRow& a, const PointRow& b) {
  return std::hypot(b.x - a.x, b.y - a.y);
}

}  // namespace

Path::Path(const std::vector<PointRow>& points, const std::string& name) {
  for (size_t i = 0; i < points.size(); ++i) {
    const PointRow& point = points[i];
    const double step = points_.empty() ? 0 : ground_distance(points_.back(), point);
    const double distance = points_.empty() ? 0 : distances_.back() + step;
    if (!std::isfinite(point.x) || !std::isfinite(point.y) || !std::isfinite(distance)) {
      throw Error(
          fmt::format("{}: point {}: x and y must be finite; mend or remove it", name, i + 1));
    }
    if (!points_.empty() && step < kSamePlace) continue;
    points_.push_back(point);
    distances_.push_back(distance);
  }
  if (points_.size() < 2) {
    throw Error(name + ": a path needs two different points; give one x,y on each line");
  }
  const double rise = std::abs(points_.back().z - points_.front().z);
  closed_ = ground_distance(points_.front(), points_.back()) < kSamePlace &&
            (!std::isfinite(rise) || rise < kSameLevel);
}

PointRow Path::at(double distance) const {
  if (closed_) distance -= std::floor(distance / length()) * length();
  distance = std::clamp(distance, 0.0, length());
  const size_t end =
      std::upper_bound(distances_.begin() + 1, distances_.end() - 1, distance) - distances_.begin();
  const PointRow &a = points_[end - 1], &b = points_[end];
  const double t = (distance - distances_[end - 1]) / (distances_[end] - distances_[end - 1]);
  // A z on one end alone, such as the first point's, still tells the level near it.
  const bool both_have_z = std::isfinite(a.z) && std::isfinite(b.z);
  const double z = both_have_z ? std::lerp(a.z, b.z, t) : std::isfinite(a.z) ? a.z : b.z;
  return {std::lerp(a.x, b.x, t), std::lerp(a.y, b.y, t), z};
}

}  // namespace underfoot
