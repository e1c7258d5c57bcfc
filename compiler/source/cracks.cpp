#include "compiler/source/cracks.hpp"

#include <algorithm>
#include <cmath>

#include "format/convex.hpp"
#include "format/page.hpp"
#include "format/provenance.hpp"

namespace underfoot {
namespace {

/// Two rims face each other if the cosine of the angle between their directions is below this.
constexpr double kFacing = -0.5;

}  // namespace

bool Crack::holds(Point p) const {
  for (size_t k = 0; k < outline.count; ++k) {
    const Point a = outline.corners[k], b = outline.corners[(k + 1) % outline.count];
    if ((b.x - a.x) * (p.y - a.y) < (b.y - a.y) * (p.x - a.x)) return false;
  }
  return true;
}

std::pair<Point, Point> Crack::sides_at(Point p) const {
  const Point first = outline.corners[0];
  const double out = (p.x - first.x) * across.x + (p.y - first.y) * across.y;
  const auto at = [&](double from_rim) {
    return Point{p.x + across.x * (from_rim - out), p.y + across.y * (from_rim - out)};
  };
  return {at(-kLeastTolerance), at(width + kLeastTolerance)};
}

uint16_t Crack::flags() const {
  return width > 2 * kLeastTolerance ? cell::kFilled : 0;
}

std::vector<Crack> find_cracks(std::span<const BreakLine> rims, std::span<const BreakLine> opposite,
                               double widest) {
  const HullIndex index(
      opposite.size(), [&](uint32_t id) { return opposite[id].hull(); }, widest);
  std::vector<Crack> cracks;
  for (uint32_t own = 0; own < rims.size(); ++own) {
    const Point start = rims[own].from, end = rims[own].to;
    const double length = std::hypot(end.x - start.x, end.y - start.y);
    if (length < kRimTolerance) continue;
    const Point way{(end.x - start.x) / length, (end.y - start.y) / length}, across{way.y, -way.x};
    // In the rim's own frame, x runs along it and y away from its surface.
    const auto in_frame = [&](Point p) {
      const Point d{p.x - start.x, p.y - start.y};
      return Point{d.x * way.x + d.y * way.y, d.x * across.x + d.y * across.y};
    };
    const auto place = [&](double x, double y) {
      return Point{start.x + way.x * x + across.x * y, start.y + way.y * x + across.y * y};
    };
    for (const uint32_t other : index.in(rims[own].hull(), 0)) {
      const Point a = in_frame(opposite[other].to), b = in_frame(opposite[other].from);
      if (a.x - b.x >= kFacing * std::hypot(b.x - a.x, b.y - a.y)) continue;
      const Interval part = clip_segment(a, b, {0, 0, length, widest + kRimTolerance});
      if (part.empty()) continue;
      const Point first = along(a, b, part.low), last = along(a, b, part.high);
      const double width = std::max(first.y, last.y);
      if (width <= kRimTolerance || last.x - first.x <= kRimTolerance) continue;
      const Hull outline{
          {place(first.x, 0), place(first.x, first.y), place(last.x, last.y), place(last.x, 0)}, 4};
      cracks.push_back({outline, across, width, own, other});
    }
  }
  return cracks;
}

Cracks::Cracks(std::vector<Crack> cracks)
    : cracks_(std::move(cracks)),
      index_(
          cracks_.size(), [this](uint32_t id) { return cracks_[id].outline; }, 0) {}

void Cracks::add_break_lines(const Box& box, std::vector<BreakLine>& out) const {
  for (const uint32_t id : index_.in(box)) {
    // Its long sides are rims, and so are break lines already.
    const auto& corners = cracks_[id].outline.corners;
    out.push_back({corners[0], corners[1]});
    out.push_back({corners[2], corners[3]});
  }
}

}  // namespace underfoot
