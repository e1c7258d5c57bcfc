#include "compiler/rim_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "compiler/geo/nearest_segment.hpp"
#include "compiler/source/fit/volumes.hpp"
#include "format/convex.hpp"
#include "format/kerb.hpp"

namespace underfoot {
namespace {

/// In metres: a rim this close to the ground meets it.
constexpr double kFlushRim = 0.02;
/// In square metres: a mesh or a course that is no larger is an obstacle, whose steps are meant.
constexpr double kLargestObstacle = 50;
constexpr double kRimSamplesApart = 0.5;
constexpr size_t kMostRimEdges = 20000;

/// How far a source lies above the ground at some place.
struct RimStep {
  double height = 0;
  Point at;
};

struct RimSurvey {
  RimStep lowest, highest;
  double least_above = INFINITY;
  std::vector<NearestSegment::Segment> flush;  ///< Points, each with its place in this list.

  void add(const RimStep& step) {
    if (step.height < lowest.height) lowest = step;
    if (step.height > highest.height) highest = step;
    if (step.height > kFlushRim) least_above = std::min(least_above, step.height);
    if (std::abs(step.height) <= kFlushRim)
      flush.push_back({step.at, step.at, static_cast<uint32_t>(flush.size())});
  }

  /// Whether it meets the ground in two places that are apart.
  bool spans() const {
    if (flush.empty()) return false;
    const NearestSegment tree(flush);
    std::vector<bool> is_reached(flush.size());
    for (std::vector<uint32_t> open{0}; !open.empty();) {
      const Point p = flush[open.back()].from;
      open.pop_back();
      tree.for_each_within(p, 1.5 * kRimSamplesApart, [&](uint32_t id) {
        if (!is_reached[id]) is_reached[id] = true, open.push_back(id);
      });
    }
    return std::ranges::count(is_reached, false) > 0;
  }
};

/// Over the surface of `under` that is nearest in height.
std::optional<double> height_over(double z, std::span<const Surface> under, Combine how) {
  if (under.empty()) return std::nullopt;
  if (how == Combine::drape) return z;
  return z - std::ranges::min(under, {}, [&](const Surface& s) { return std::abs(s.z - z); }).z;
}

RimSurvey survey_rim(const Source& source, const Source& earlier, const Joint& joint) {
  constexpr double kBeyond = 1e-3;
  RimSurvey survey;
  Columns under;
  for (const fit::RimSegment& one : fit::find_rim(source, joint.clearance, kMostRimEdges)) {
    const int count = 1 + static_cast<int>(one.length() / kRimSamplesApart);
    const double out = kBeyond / one.length();
    for (int k = 0; k <= count; ++k) {
      const Vec3 on = along(one.from, one.to, std::clamp(1.0 * k / count, 1e-4, 1 - 1e-4));
      const Point beside{on.x + one.way().y * out, on.y - one.way().x * out};
      earlier.sample({&beside, 1}, under);
      if (const auto height = height_over(on.z, under[0], joint.how))
        survey.add({*height, on.plan()});
    }
  }
  return survey;
}

struct Burial {
  double whole_area = 0, area = 0;
  RimStep deepest;
};

/// Where even the top of a source that is added lies under the ground.
Burial survey_burial(const Source& source, const Source& earlier, const Joint& joint) {
  constexpr double kPoints = 2e4;
  const std::vector<Box> boxes = boxes_of(source.details());
  Burial burial;
  Columns own, under;
  fit::spread_points(boxes, kPoints, [&](std::span<const Point> points, double area) {
    source.sample(points, own);
    earlier.sample(points, under);
    for (size_t k = 0; k < points.size(); ++k) {
      if (own[k].empty()) continue;
      burial.whole_area += area;
      const Surface* ground = fit::ground_of(under[k]);
      if (joint.how != Combine::add || ground == nullptr) continue;
      const double height = own[k].front().z - ground->z;
      if (height >= -joint.clearance) continue;
      burial.area += area;
      if (height < burial.deepest.height) burial.deepest = {height, points[k]};
    }
  });
  return burial;
}

}  // namespace

void warn_of_rim_steps(const std::string& name, const Source& source, const Source& earlier,
                       const Joint& joint, Reporter& reporter) {
  if (joint.how == Combine::tunnel || !source.bounds().touches(earlier.bounds())) return;
  const Burial burial = survey_burial(source, earlier, joint);
  if (burial.area > 0) {
    reporter.warn(fmt::format(
        "{}: {:.0f} m2 of it ({:.0f} %) are buried, up to {:.2f} m deep at ({:.1f}, {:.1f}); set "
        "combine = \"grade\" to cut the ground down to it, or \"tunnel\" if that is meant",
        name, std::ceil(burial.area), 100 * burial.area / burial.whole_area, -burial.deepest.height,
        burial.deepest.at.x, burial.deepest.at.y));
  }

  const RimSurvey rim = survey_rim(source, earlier, joint);
  const RimStep worst = -rim.lowest.height > rim.highest.height ? rim.lowest : rim.highest;
  if (std::abs(worst.height) <= kFlushRim) return;
  const bool is_sunk = rim.lowest.height < -kFlushRim;
  const Detail::Kind kind = source.details().front().kind;
  const bool is_obstacle = (kind == Detail::Kind::triangles || kind == Detail::Kind::grid) &&
                           burial.whole_area <= kLargestObstacle && joint.how != Combine::replace &&
                           burial.area == 0;
  const bool is_in_the_air =
      joint.how == Combine::add && rim.flush.empty() && rim.least_above > joint.clearance;
  // A draped bump also meets the ground at both ends.
  const bool is_bridge =
      rim.spans() && (joint.how == Combine::add ||
                      (joint.how == Combine::drape && rim.highest.height <= kKerbHeight));
  if (is_obstacle || (!is_sunk && (is_in_the_air || is_bridge))) return;

  // The sides of a bridge are high above the ground, but it is its ends that miss it.
  const bool has_high_sides = joint.how == Combine::add && is_sunk && rim.spans();
  const RimStep shown = has_high_sides ? rim.lowest : worst;
  reporter.warn(fmt::format(
      "{}: has a step at its rim, which lies up to {:.3f} m {} the ground, at ({:.1f}, {:.1f}); "
      "set combine = \"grade\" to cut and fill the ground to meet it{}",
      name, std::abs(shown.height), shown.height > 0 ? "above" : "below", shown.at.x, shown.at.y,
      joint.how == Combine::drape ? ", or \"follow\" to lay it along the ground first" : ""));
}

}  // namespace underfoot
