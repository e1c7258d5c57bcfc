#include "compiler/readers/opendrive/folds.hpp"

#include <array>

#include "compiler/readers/opendrive/formula.hpp"
#include "format/convex.hpp"

namespace underfoot::opendrive {
namespace {

/// In metres. The smoothing is whole within this of a fold, and its knots are as far apart.
constexpr double kKnotSpacing = 0.15;

/// Of a quadratic B-spline, for the knot nearest to `x` and its two neighbours.
std::array<double, 3> knot_weights(double x) {
  const double off = x - std::round(x);
  return {(0.5 - off) * (0.5 - off) / 2, 0.75 - off * off, (0.5 + off) * (0.5 + off) / 2};
}

}  // namespace

Folds::Folds(std::vector<Hull> segments)
    : segments_(std::move(segments)),
      index_(
          segments_.size(), [&](uint32_t id) { return segments_[id]; }, kFoldReach) {}

bool Folds::touch(const Box& box) const {
  return index_.any_in(
      box, [&](uint32_t id) { return segments_[id].box().grown(kFoldReach).touches(box); });
}

double Folds::smoothed(double own, const Field& field, Point p) const {
  double distance = kFoldReach;
  for (const uint32_t id : index_.at(p)) {
    const Hull& segment = segments_[id];
    distance = std::min(distance, distance_to_segment(p, segment.corners[0], segment.corners[1]));
  }
  if (distance == kFoldReach) return own;
  const Point at{p.x / kKnotSpacing, p.y / kKnotSpacing};
  const std::array<double, 3> along_x = knot_weights(at.x), along_y = knot_weights(at.y);
  double smooth = 0;
  for (int j = 0; j < 3; ++j) {
    for (int i = 0; i < 3; ++i) {
      smooth += along_x[i] * along_y[j] *
                field.height_at({(std::round(at.x) + i - 1) * kKnotSpacing,
                                 (std::round(at.y) + j - 1) * kKnotSpacing});
    }
  }
  return std::lerp(smooth, own,
                   smooth_step((distance - kKnotSpacing) / (kFoldReach - kKnotSpacing)));
}

}  // namespace underfoot::opendrive
