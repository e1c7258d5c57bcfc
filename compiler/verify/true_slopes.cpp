#include "compiler/verify/true_slopes.hpp"

#include <algorithm>
#include <cmath>

#include "format/convex.hpp"
#include "format/page.hpp"

namespace underfoot {
namespace {

/// The share of its rise by which a facet may stand proud of a cone.
constexpr double kProud = 0.004;
constexpr size_t kRunSegments = 16;

}  // namespace

TrueSlopes::TrueSlopes(const fit::Rim& rim, double sign, double gradient, const Box& box,
                       double reach)
    : sign_(sign), gradient_(gradient) {
  const Box near = box.grown(reach);
  for (fit::RimSegment segment : rim) {
    const Box own = box_around(std::array{segment.from, segment.to});
    if (!own.touches(near)) continue;
    if (runs_.empty() || runs_.back().segments.size() == kRunSegments ||
        !runs_.back().box.grown(1).touches(own))
      runs_.emplace_back();
    Run& run = runs_.back();
    segment.from.z *= sign, segment.to.z *= sign;
    run.box = run.box.joined(own);
    run.top = std::max({run.top, segment.from.z, segment.to.z});
    run.segments.push_back(segment);
  }
}

void TrueSlopes::end_at_portals(const fit::StructureMap& structures) {
  constexpr double kBeyond = 4e-3;
  for (const Run& run : runs_) {
    for (const fit::RimSegment& segment : run.segments) {
      const double past = kBeyond / segment.length();
      for (const auto& [share, end] : {std::pair{-past, segment.from}, {1 + past, segment.to}}) {
        const Vec3 beyond = along(segment.from, segment.to, share);
        if (structures.is_on(Structure::Kind::tunnel, {beyond.x, beyond.y, sign_ * beyond.z}))
          portals_.push_back({segment, end});
      }
    }
  }
}

bool TrueSlopes::is_walled_off(const Vec3& corner, Point p) const {
  constexpr double kSame = 1e-6;
  const auto apart = [](const Vec3& a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); };
  return std::ranges::any_of(portals_, [&](const Portal& portal) {
    const bool is_past = apart(apex_for(portal.segment, p), portal.end.plan()) < kSame;
    const bool is_own = apart(corner, portal.end.plan()) < kSame;
    return is_past &&
           (is_own || apart(apex_for(portal.segment, corner.plan()), portal.end.plan()) > kSame);
  });
}

Vec3 TrueSlopes::apex_for(const fit::RimSegment& segment, Point p) const {
  const Point way = segment.way(), off{p.x - segment.from.x, p.y - segment.from.y};
  const double length = segment.length(), climb = (segment.to.z - segment.from.z) / length;
  if (std::abs(climb) >= gradient_) return climb > 0 ? segment.to : segment.from;
  const double ahead = (off.x * way.x + off.y * way.y) / length,
               aside = std::abs(off.x * way.y - off.y * way.x) / length;
  const double best = ahead + aside * climb / std::sqrt(gradient_ * gradient_ - climb * climb);
  return along(segment.from, segment.to, std::clamp(best / length, 0.0, 1.0));
}

bool TrueSlopes::has_ended(const Vec3& apex, Point p, const Source& earlier) const {
  const double length = std::hypot(p.x - apex.x, p.y - apex.y);
  if (length > kLongestSlope - 1) return true;
  std::vector<Point> way;
  for (int metres = 1; metres < length; ++metres)
    way.push_back(along(apex.plan(), p, metres / length));
  Columns columns;
  earlier.sample(way, columns);
  for (size_t k = 0; k < way.size(); ++k) {
    const double z = apex.z - gradient_ * static_cast<double>(k + 1);
    const auto is_far_inside = [&](const Surface& s) {
      return sign_ * s.z - z > kSlopeHorizon - 1;
    };
    if (std::ranges::all_of(columns[k], is_far_inside)) return true;
  }
  return false;
}

// A slope is owed only to the outer side of a rim, but may come round to the inner side.
Interval TrueSlopes::moved(Point p, double z, const Source& earlier, bool under_deck) const {
  const double old = sign_ * z;
  double owed = old, allowed = old;
  Vec3 owed_by;
  const auto around = [&](const Vec3& corner) {
    const Point out{p.x - corner.x, p.y - corner.y};
    return corner.z - (1 - kProud) * gradient_ * std::sqrt(out.x * out.x + out.y * out.y);
  };
  for (const Run& run : runs_) {
    const Point near = nearest_in(run.box, p);
    const double gap = std::sqrt((near.x - p.x) * (near.x - p.x) + (near.y - p.y) * (near.y - p.y));
    if (run.top - (1 - kProud) * gradient_ * gap <= owed) continue;
    for (const fit::RimSegment& segment : run.segments) {
      const Vec3 apex = apex_for(segment, p);
      const Point out{p.x - apex.x, p.y - apex.y}, way = segment.way();
      const double fall = gradient_ * std::sqrt(out.x * out.x + out.y * out.y);
      const bool is_corner = apex == segment.from || apex == along(segment.from, segment.to, 1);
      if (is_corner && is_walled_off(apex, p)) continue;
      allowed = std::max({allowed, apex.z - fall, around(segment.from), around(segment.to)});
      if (is_corner && under_deck) continue;
      if (out.x * way.y >= out.y * way.x && apex.z - fall > owed)
        owed = apex.z - fall, owed_by = apex;
    }
  }
  if (owed > old && has_ended(owed_by, p, earlier)) owed = old;
  return sign_ > 0 ? Interval{owed, allowed} : Interval{-allowed, -owed};
}

bool TrueSlopes::begins_near(const Vec3& point, double distance) const {
  const auto is_near = [&](const fit::RimSegment& segment) {
    const Vec3 apex = apex_for(segment, point.plan());
    return distance_to_segment(point.plan(), segment.from.plan(), segment.to.plan()) <= distance &&
           std::abs(apex.z - sign_ * point.z) <= distance;
  };
  return std::ranges::any_of(runs_, [&](const Run& run) {
    return run.box.grown(distance).contains(point.plan()) &&
           std::ranges::any_of(run.segments, is_near);
  });
}

}  // namespace underfoot
