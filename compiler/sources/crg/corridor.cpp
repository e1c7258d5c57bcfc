#include "compiler/sources/crg/corridor.hpp"

#include <algorithm>

#include "compiler/sources/plan/footprint.hpp"
#include "format/page.hpp"

namespace underfoot::crg {
namespace {

/// A piece ends once it has this many segments, or has turned by an angle with this sine.
constexpr uint32_t kLongestPiece = 256;
constexpr double kMostSwerve = 0.05;

/// The sine of the angle between two unit vectors, or 1 if that is obtuse.
double swerve(Point a, Point b) {
  return dot(a, b) > 0 ? std::abs(cross(a, b)) : 1;
}

}  // namespace

Corridor::Corridor(ReferenceLine line, double right, double left)
    : line_(std::move(line)), right_(right), left_(left) {
  const std::vector<Node>& nodes = line_.nodes;
  const double longest = std::min<double>(kLongestPiece, (left - right) / line_.increment);
  for (uint32_t first = 0, last = 0; last + 1 < nodes.size(); first = last) {
    double turned = 0;
    do {
      turned = std::max(turned, swerve(nodes[first].along, nodes[++last].along));
    } while (last + 1 < nodes.size() && last - first < longest && turned < kMostSwerve);
    pieces_.push_back({first, last});
    hulls_.push_back(hull_of(pieces_.back()));
    swerves_.push_back(turned);
    bounds_ = bounds_.joined(hulls_.back().box());
  }
  index_ = HullIndex(
      pieces_.size(), [this](uint32_t id) { return hulls_[id]; }, 2 * kRimTolerance);
}

Hull Corridor::hull_of(Piece piece) const {
  const Point origin = line_.nodes[piece.first].at, chord = line_.nodes[piece.last].at - origin;
  const Point forward = chord * (1 / length_of(chord));
  Box extent = kNoBox;  // Along and across the chord.
  for (size_t segment = piece.first; segment < piece.last; ++segment) {
    for (const size_t node : {segment, segment + 1}) {
      const Point at = line_.nodes[node].at - origin, mitre = line_.mitre(node, segment);
      for (const Point& p : {at + mitre * right_, at + mitre * left_}) {
        const double along = dot(forward, p), across = cross(forward, p);
        extent = extent.joined({along, across, along, across});
      }
    }
  }
  Hull hull = Hull::of(extent);
  for (Point& p : hull.corners) p = origin + forward * p.x + left_of(forward) * p.y;
  return hull;
}

std::vector<Detail> Corridor::details(double spacing) const {
  const double width = left_ - right_;
  // The last term bounds the work on a road that is absurdly long for its width.
  const double cell =
      std::max(std::clamp(spacing * kPageCells / 2, width / 64, width / 8), line_.increment / 64);
  Footprint footprint(bounds_, cell);
  for (const Hull& hull : hulls_) footprint.add(hull);
  return footprint.details(spacing);
}

std::vector<uint32_t> Corridor::pieces_touching(const Box& box) const {
  std::vector<uint32_t> ids = index_.in(box);
  const Box reach = box.grown(kRimTolerance);
  std::erase_if(ids, [&](uint32_t id) {
    const Interval x = hulls_[id].x_between(reach.ymin, reach.ymax);
    return x.empty() || x.high < reach.xmin || x.low > reach.xmax;
  });
  return ids;
}

bool Corridor::covers_once(const Box& box) const {
  const std::vector<uint32_t> ids = pieces_touching(box);
  if (ids.empty() || ids.back() - ids.front() + 1 != ids.size()) return false;
  double turned = 0;
  for (const uint32_t id : ids) turned += swerves_[id];
  if (turned > 0.5) return false;
  // Between two corners that are on the road, its inner edge may still bulge into the box.
  const double bulge = turned * std::hypot(box.width(), box.height());
  const auto is_well_inside = [&](Point corner) {
    bool inside = false;
    for_each_pass(corner, [&](const Station& station) {
      inside = station.v >= right_ + bulge && station.v <= left_ - bulge;
    });
    return inside;
  };
  const Hull hull = Hull::of(box);
  return std::all_of(hull.corners.begin(), hull.corners.end(), is_well_inside);
}

void Corridor::add_posts(const Box& box, const std::vector<double>& sections, size_t limit,
                         std::vector<Point>& out) const {
  struct Run {
    Point at, mitre;
    size_t first, count;
  };
  std::vector<Run> runs;
  size_t total = 0;
  const size_t end = line_.nodes.size() - 1;
  for (const uint32_t id : pieces_touching(box)) {
    const Piece piece = pieces_[id];
    for (size_t node = piece.first; node < piece.last + (piece.last == end ? 1 : 0); ++node) {
      const Point at = line_.nodes[node].at, mitre = line_.mitre(node, std::min(node, end - 1));
      Interval v{right_, left_};
      v.keep(at.x, mitre.x, box.xmin, box.xmax);
      v.keep(at.y, mitre.y, box.ymin, box.ymax);
      if (v.empty()) continue;
      const auto first = std::lower_bound(sections.begin(), sections.end(), v.low);
      const auto count =
          static_cast<size_t>(std::upper_bound(first, sections.end(), v.high) - first);
      runs.push_back({at, mitre, static_cast<size_t>(first - sections.begin()), count});
      total += count;
    }
  }
  if (total == 0 || limit == 0) return;

  // One post of every `stride`, at a place that varies, or they could all lie on one section.
  const size_t stride = (total - 1) / limit + 1;
  size_t taken = 0, next = 0, passed = 0;
  for (const Run& run : runs) {
    for (; next < passed + run.count; ++taken, next = taken * stride + taken * 7919 % stride) {
      const Point p = run.at + run.mitre * sections[run.first + next - passed];
      out.push_back({std::clamp(p.x, box.xmin, box.xmax), std::clamp(p.y, box.ymin, box.ymax)});
    }
    passed += run.count;
  }
}

}  // namespace underfoot::crg
