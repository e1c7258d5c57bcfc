#include "compiler/pages/segments.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/geo/hull.hpp"
#include "compiler/pages/piece_probe.hpp"

namespace underfoot {
namespace {

/// In metres. A rim is moved out by more than rounding can move it in, so that a point on it is on
/// the surface.
constexpr double kRimMargin = 3e-6;

/// So many of an area's segments are tried as its split.
constexpr size_t kMostTrials = 12;

/// The sides of a round island would make one long branch, so among more segments than this, lines
/// along the axes are tried too.
constexpr size_t kFewSegments = 6;

}  // namespace

Segments segments_of(std::span<const BreakLine> lines, const PageFrame& frame, const Box& box) {
  Segments segments;
  for (const BreakLine& line : lines) {
    const Point a = frame.in_cells(line.from), b = frame.in_cells(line.to);
    const Point right{b.y - a.y, a.x - b.x};
    const double length = std::hypot(right.x, right.y);
    const Interval part = clip_segment(a, b, box);
    if (part.empty() || !(length > 0)) continue;
    const double out = line.is_rim ? kRimMargin / frame.spacing() / length : 0;
    const Point from = along(a, b, part.low), to = along(a, b, part.high),
                middle = along(from, to, 0.5);
    segments.push_back(
        {from, to, frame.line({middle.x + right.x * out, middle.y + right.y * out}, right)});
  }
  return segments;
}

Segments segments_in(const Segments& segments, const Box& box) {
  Segments inside;
  for (const auto& [from, to, line] : segments) {
    if (!box.touches({std::min(from.x, to.x), std::min(from.y, to.y), std::max(from.x, to.x),
                      std::max(from.y, to.y)}))
      continue;
    const Interval part = clip_segment(from, to, box);
    if (part.low < part.high)
      inside.push_back({along(from, to, part.low), along(from, to, part.high), line});
  }
  return inside;
}

Segments segments_beside(const Segments& segments, const CutLine& line, double sign, double least) {
  Segments beside;
  for (const Segment& whole : segments) {
    const double from = sign * line.distance_to(whole.from), to = sign * line.distance_to(whole.to);
    if (std::max(from, to) <= least) continue;
    Segment& part = beside.emplace_back(whole);
    if (std::min(from, to) < 0)
      (from < 0 ? part.from : part.to) = along(whole.from, whole.to, from / (from - to));
  }
  return beside;
}

CutLine best_split(const Segments& segments, const Outline& outline, const PageFrame& frame,
                   double least) {
  CutLine best = segments.front().line;
  if (segments.size() == 1) return best;
  size_t least_cost = SIZE_MAX;
  const auto consider = [&](const CutLine& line) {
    size_t behind = 0, ahead = 0;
    for (const Segment& segment : segments) {
      const double from = line.distance_to(segment.from), to = line.distance_to(segment.to);
      behind += std::min(from, to) < -least ? 1 : 0;
      ahead += std::max(from, to) > least ? 1 : 0;
    }
    const size_t cost = std::max(behind, ahead) + behind + ahead;
    if (cost < least_cost) least_cost = cost, best = line;
  };
  const size_t trials = std::min(segments.size(), kMostTrials);
  for (size_t k = 0; k < trials; ++k) consider(segments[k * segments.size() / trials].line);
  if (segments.size() <= kFewSegments) return best;
  for (const auto axis : {&Point::x, &Point::y}) {
    std::vector<double> places;
    places.reserve(segments.size());
    for (const Segment& segment : segments) places.push_back(segment.from.*axis);
    const auto median = places.begin() + std::ssize(places) / 2;
    std::ranges::nth_element(places, median);
    Point normal;
    normal.*axis = 1;
    const CutLine line = frame.line({*median, *median}, normal);
    if (divides(line, outline, least)) consider(line);
  }
  return best;
}

}  // namespace underfoot
