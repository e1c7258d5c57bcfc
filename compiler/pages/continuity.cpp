#include "compiler/pages/continuity.hpp"

#include <array>
#include <optional>

#include "format/kerb.hpp"

namespace underfoot {
namespace {

/// The change of slope that a hole may hide. A ragged rim then does not tear the ground beside it,
/// while the hole that a face too steep to stand on leaves is still a step.
constexpr double kSharpestHiddenCrease = 0.5;
/// A smaller difference in height, in metres, never counts as a step.
constexpr double kLeastStep = 0.01;

/// Samples halfway from `a` to `b`, or else at a corner of their box, which leads around the notch
/// between two sources. Returns the place, unless none has a surface.
std::optional<Point> stop_between(const Source& source, Point a, Point b, Columns& columns) {
  for (const Point stop : {Point{(a.x + b.x) / 2, (a.y + b.y) / 2}, {a.x, b.y}, {b.x, a.y}}) {
    source.sample({&stop, 1}, columns);
    if (!columns[0].empty()) return stop;
    if (a.x == b.x || a.y == b.y) break;
  }
  return std::nullopt;
}

}  // namespace

double highest_bridged_step(BuildInput input, int level) {
  constexpr double kLeast = 0.05;
  const double between_layers = std::max(input.settings.clearance / 4, kLeastStep);
  return std::min(std::clamp(input.lattice.spacing(level), kLeast, kKerbHeight), between_layers);
}

bool is_continuous(const Source& source, SurfacePoint a, SurfacePoint b, double bridged) {
  if (mismatch(a, b) <= bridged) return true;
  if (source.is_height_field({std::min(a.at.x, b.at.x), std::min(a.at.y, b.at.y),
                              std::max(a.at.x, b.at.x), std::max(a.at.y, b.at.y)})) {
    return true;
  }
  // Bisection stops at this length: a surface that still rises by `bridged` within it is a wall.
  const double shortest = bridged / 32;
  Columns columns;
  const auto distance = [&] { return std::hypot(b.at.x - a.at.x, b.at.y - a.at.y); };
  for (double length = distance(); length > shortest; length = distance()) {
    const std::optional<Point> stop = stop_between(source, a.at, b.at, columns);
    if (!stop) return mismatch(a, b) <= kSharpestHiddenCrease * length;
    const auto detour = [&](const Surface& surface) {
      return mismatch(a, {*stop, surface}) + mismatch({*stop, surface}, b);
    };
    const SurfacePoint middle{*stop, *std::min_element(columns[0].begin(), columns[0].end(),
                                                       [&](const Surface& p, const Surface& q) {
                                                         return detour(p) < detour(q);
                                                       })};
    (mismatch(a, middle) > mismatch(middle, b) ? b : a) = middle;
    if (mismatch(a, b) <= bridged) return true;
  }
  return false;
}

bool is_unbroken(const Source& source, SurfacePoint a, const SurfacePoint& b) {
  constexpr int kPieces = 16;
  std::array<Point, kPieces - 1> stops;
  for (size_t k = 0; k < stops.size(); ++k) {
    const double t = static_cast<double>(k + 1) / kPieces;
    stops[k] = {std::lerp(a.at.x, b.at.x, t), std::lerp(a.at.y, b.at.y, t)};
  }
  Columns columns;
  source.sample(stops, columns);
  for (size_t k = 0; k < stops.size(); ++k) {
    if (columns[k].empty()) return false;
    const auto nearer = [&](const Surface& p, const Surface& q) {
      return mismatch(a, {stops[k], p}) < mismatch(a, {stops[k], q});
    };
    const SurfacePoint next{stops[k],
                            *std::min_element(columns[k].begin(), columns[k].end(), nearer)};
    if (!is_continuous(source, a, next, kLeastStep)) return false;
    a = next;
  }
  return is_continuous(source, a, b, kLeastStep);
}

}  // namespace underfoot
