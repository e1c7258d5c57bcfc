#include "compiler/source/fit/slopes.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "format/convex.hpp"

namespace underfoot::fit {
namespace {

// In metres. Outlines are grown by kOverlap, so that no point falls between two of them.
constexpr double kOverlap = 1e-6, kSameHeight = 1e-6, kShortestCrease = 1e-4;

/// How far `p` is inside a side, times about the side's length.
double depth_behind(const Hull& hull, size_t side, Point p, double margin) {
  const Point a = hull.corners[side], way = hull.corners[(side + 1) % hull.count] - a;
  return cross(way, p - a) + margin * (std::abs(way.x) + std::abs(way.y));
}

bool is_inside(const Hull& hull, Point p) {
  for (size_t side = 0; side < hull.count; ++side) {
    if (depth_behind(hull, side, p, kOverlap) < 0) return false;
  }
  return true;
}

/// Keeps the shares at which a value that runs from `from` to `to` is not negative.
void keep_positive(Interval& part, double from, double to) {
  if (from < 0 && to < 0) {
    part = {};
  } else if (from < 0) {
    part.low = std::max(part.low, from / (from - to));
  } else if (to < 0) {
    part.high = std::min(part.high, from / (from - to));
  }
}

void keep_inside(Interval& part, const BreakLine& line, const Hull& hull, double margin) {
  for (size_t side = 0; side < hull.count && !part.empty(); ++side) {
    keep_positive(part, depth_behind(hull, side, line.from, margin),
                  depth_behind(hull, side, line.to, margin));
  }
}

BreakLine part_of(const BreakLine& line, Interval part) {
  return {along(line.from, line.to, part.low), along(line.from, line.to, part.high)};
}

}  // namespace

Slopes::Slopes(std::span<const Facet> facets, SlopeKind kind) : sign_(sign_of(kind)) {
  for (const Facet& facet : facets) {
    if (facet.reach == 0) continue;
    planes_.push_back(facet.plane);
    outlines_.push_back(facet.outline());
  }
  if (outlines_.empty()) return;
  index_ = HullIndex(
      outlines_.size(), [&](uint32_t id) { return outlines_[id]; }, 2 * kOverlap);
}

const Plane* Slopes::at(Point p) const {
  const Plane* best = nullptr;
  double most = -INFINITY;
  for (const uint32_t id : index_.at(p)) {
    const double height = sign_ * planes_[id].height_at(p);
    if (height > most && is_inside(outlines_[id], p)) most = height, best = &planes_[id];
  }
  return best;
}

std::vector<BreakLine> Slopes::creases() const {
  std::vector<std::vector<BreakLine>> of_facet(planes_.size());
  tbb::parallel_for(size_t{0}, planes_.size(),
                    [&](size_t id) { add_creases(static_cast<uint32_t>(id), of_facet[id]); });
  std::vector<BreakLine> all;
  for (const auto& own : of_facet) all.insert(all.end(), own.begin(), own.end());
  return all;
}

void Slopes::add_creases(uint32_t id, std::vector<BreakLine>& out) const {
  const Hull& own = outlines_[id];
  std::vector<uint32_t> others = index_.in(own, kOverlap);
  std::erase(others, id);
  for (size_t side = 0; side < 3; ++side)
    add_what_shows({own.corners[side], own.corners[(side + 1) % own.count]}, id, others, out);

  for (const uint32_t other : others) {
    if (other < id) continue;
    const auto above = [&](Point p) {
      return planes_[other].height_at(p) - planes_[id].height_at(p);
    };
    // The line on which the two planes meet crosses the outline twice, or not at all.
    std::array<Point, 4> crossings;
    size_t count = 0;
    for (size_t side = 0; side < own.count; ++side) {
      const Point a = own.corners[side], b = own.corners[(side + 1) % own.count];
      const double from = above(a), to = above(b);
      if ((from < 0) != (to < 0)) crossings[count++] = along(a, b, from / (from - to));
    }
    if (count < 2) continue;
    const BreakLine meeting{crossings[0], crossings[1]};
    Interval part{0, 1};
    keep_inside(part, meeting, outlines_[other], -kOverlap);
    if (!part.empty()) add_what_shows(part_of(meeting, part), id, others, out);
  }
}

void Slopes::add_what_shows(const BreakLine& line, uint32_t id, std::span<const uint32_t> others,
                            std::vector<BreakLine>& out) const {
  const double least = kShortestCrease / length_of(line.to - line.from);
  if (!(least < 1)) return;
  const double from = planes_[id].height_at(line.from), to = planes_[id].height_at(line.to);
  std::vector<Interval> shown{{0, 1}}, left;
  for (const uint32_t other : others) {
    Interval hidden{shown.front().low, shown.back().high};
    keep_positive(hidden, sign_ * (planes_[other].height_at(line.from) - from) - kSameHeight,
                  sign_ * (planes_[other].height_at(line.to) - to) - kSameHeight);
    keep_inside(hidden, line, outlines_[other], kOverlap);
    if (!(hidden.low < hidden.high)) continue;
    left.clear();
    for (const Interval whole : shown) {
      for (const Interval part : {Interval{whole.low, std::min(whole.high, hidden.low)},
                                  Interval{std::max(whole.low, hidden.high), whole.high}}) {
        if (part.high - part.low > least) left.push_back(part);
      }
    }
    if (left.empty()) return;
    shown.swap(left);
  }
  for (const Interval part : shown) out.push_back(part_of(line, part));
}

}  // namespace underfoot::fit
