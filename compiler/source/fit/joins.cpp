#include "compiler/source/fit/joins.hpp"

#include <algorithm>
#include <optional>

#include "compiler/source/cracks.hpp"
#include "compiler/source/fit/grading.hpp"

namespace underfoot::fit {
namespace {

// In metres.
constexpr double kJoinsApart = 0.25, kLeastOverlap = 2;
/// A gradient is measured over this distance as well as at a point.
constexpr double kGradientBase = 1;

class FittedGround {
 public:
  explicit FittedGround(const Source& earlier) : earlier_(earlier), joints_(earlier.joints()) {}

  /// None where the outdoor ground is not that of a fitted road.
  std::optional<Surface> at(Point p) {
    earlier_.sample({&p, 1}, columns_);
    const Surface* found = ground_of(columns_[0]);
    if (found == nullptr || !joints_[found->source].fitting) return std::nullopt;
    const Surface ground = *found;
    if (const SourcePtr& bare = joints_[ground.source].fitting->bare) {
      bare->sample({&p, 1}, columns_);
      if (columns_[0].empty()) return std::nullopt;
    }
    return ground;
  }

  /// Roughness spoils the gradient at a point, and a kerb that over a distance, so this takes the
  /// gentler of the two.
  double rise_along(Point way, Point p, const Surface& here) {
    const double own = dot(way, {here.dzdx, here.dzdy});
    for (const double base : {kGradientBase, -kGradientBase}) {
      const std::optional<Surface> there = at(p + way * base);
      if (!there) continue;
      const double wider = (there->z - here.z) / base;
      return std::clamp(own, std::min(wider, 0.0), std::max(wider, 0.0));
    }
    return own;
  }

 private:
  const Source& earlier_;
  std::vector<Joint> joints_;
  Columns columns_;
};

}  // namespace

bool has_fitted_near(const Source& earlier, const Box& box) {
  const std::vector<const Source*> parts = earlier.parts();
  const std::vector<Joint> joints = earlier.joints();
  for (size_t k = 0; k < parts.size(); ++k) {
    if (joints[k].fitting && parts[k]->bounds().touches(box.grown(kCrackWidth))) return true;
  }
  return false;
}

std::vector<Join> find_joins(const Rim& rim, const Source& earlier) {
  FittedGround ground(earlier);
  std::vector<Join> joins;
  for (const RimSegment& one : rim) {
    const Point ahead = unit(one.way()), inward = left_of(ahead);
    const int count = 1 + static_cast<int>(one.length() / kJoinsApart);
    for (int k = 0; k < count; ++k) {
      const Vec3 on = along(one.from, one.to, (k + 0.5) / count);
      const Point beside = on.plan() - inward * kCrackWidth;
      const std::optional<Surface> other = ground.at(beside);
      if (!other) continue;
      const double z = other->z + kCrackWidth * dot(inward, {other->dzdx, other->dzdy});
      joins.push_back({{on.x, on.y, z},
                       ahead * ground.rise_along(ahead, beside, *other) +
                           inward * ground.rise_along(inward, beside, *other),
                       on.z - z,
                       ground.at(on.plan() + inward * kLeastOverlap).has_value()});
    }
  }
  return joins;
}

}  // namespace underfoot::fit
