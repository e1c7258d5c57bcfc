#include "compiler/readers/crg/corridor.hpp"

#include <algorithm>

#include "compiler/geo/footprint.hpp"
#include "compiler/source/cracks.hpp"
#include "format/convex.hpp"
#include "format/page.hpp"

namespace underfoot::crg {
namespace {

/// A piece ends once it has this many segments, or has turned by an angle with this sine.
constexpr uint32_t kLongestPiece = 256;
constexpr double kMostSwerve = 0.05;
/// A stretch ends once it has this many pieces, or has turned by about this many radians.
constexpr uint32_t kLongestStretch = 256;
constexpr double kMostTurn = 0.8;

/// The sine of the angle between two unit vectors, or 1 if that is obtuse.
double swerve(Point a, Point b) {
  return dot(a, b) > 0 ? std::abs(cross(a, b)) : 1;
}

}  // namespace

Corridor::Corridor(ReferenceLine line, double right, double left)
    : line_(std::move(line)), right_(right), left_(left) {
  const std::vector<Node>& nodes = line_.nodes;
  const double longest = std::min<double>(kLongestPiece, (left - right) / line_.increment);
  double stretch_turn = INFINITY;
  for (uint32_t first = 0, last = 0; last + 1 < nodes.size(); first = last) {
    double turned = 0;
    do {
      turned = std::max(turned, swerve(nodes[first].along, nodes[++last].along));
    } while (last + 1 < nodes.size() && last - first < longest && turned < kMostSwerve);
    if (stretch_turn > kMostTurn || pieces_.size() - stretch_starts_.back() == kLongestStretch) {
      stretch_starts_.push_back(static_cast<uint32_t>(pieces_.size()));
      stretch_turn = 0;
    }
    stretch_turn += turned;
    pieces_.push_back({first, last});
    hulls_.push_back(hull_of(pieces_.back()));
    bounds_ = bounds_.joined(hulls_.back().box());
  }
  stretch_starts_.push_back(static_cast<uint32_t>(pieces_.size()));
  for (size_t stretch = 0; stretch < stretches(); ++stretch) {
    std::vector<NearestSegment::Segment> chords;
    for (uint32_t id = stretch_starts_[stretch]; id < stretch_starts_[stretch + 1]; ++id)
      chords.push_back({nodes[pieces_[id].first].at, nodes[pieces_[id].last].at, id});
    chords_.emplace_back(std::move(chords));
  }
  index_ = HullIndex(
      pieces_.size(), [this](uint32_t id) { return hulls_[id]; }, 2 * kRimTolerance);
}

// Each step is a chain of divisions and loads. In loops of their own, those of several points
// overlap.
[[gnu::flatten]] void Corridor::locate(std::span<const Point> points,
                                       std::vector<Station>& stations) const {
  const std::vector<Node>& nodes = line_.nodes;
  stations.clear();
  for (uint32_t i = 0; i < points.size(); ++i) {
    for (const uint32_t id : index_.at(points[i])) {
      if (nodes[pieces_[id].first].ahead(points[i]) < -kRimTolerance) continue;
      if (nodes[pieces_[id].last].ahead(points[i]) > kRimTolerance) continue;
      Station& station = stations.emplace_back();
      station.point = i;
      station.segment = id;  // This holds the piece until the next loop finds the segment.
    }
  }
  for (Station& station : stations) {
    const Point p = points[station.point];
    const Piece piece = pieces_[station.segment];
    const uint32_t guess = estimate_segment(p, piece);
    const bool right = nodes[guess].ahead(p) >= 0 && nodes[guess + 1].ahead(p) < 0;
    station.segment = right ? guess : search_segment(p, piece);
  }
  for (Station& station : stations) measure(points[station.point], station);
  std::erase_if(stations, [&](const Station& station) {
    return station.v < right_ - kRimTolerance || station.v > left_ + kRimTolerance;
  });
}

// The search always starts from the piece's ends, so that its result does not depend on earlier
// points.
uint32_t Corridor::estimate_segment(Point p, Piece piece) const {
  const Node* nodes = &line_.nodes[piece.first];
  const auto count = static_cast<int32_t>(piece.last - piece.first);
  const auto within = [&](double place) {
    return static_cast<int32_t>(std::min(std::max(0.0, place), count - 1.0));
  };
  const double past_first = nodes[0].ahead(p);
  const double per_metre = count / (past_first - nodes[count].ahead(p));
  const int32_t rough = within(past_first * per_metre);
  return piece.first + within(rough + nodes[rough].ahead(p) * per_metre);
}

uint32_t Corridor::search_segment(Point p, Piece piece) const {
  while (piece.last - piece.first > 1) {
    const uint32_t middle = (piece.first + piece.last) / 2;
    (line_.nodes[middle].ahead(p) >= 0 ? piece.first : piece.last) = middle;
  }
  return piece.first;
}

void Corridor::measure(Point p, Station& station) const {
  const Node &from = line_.nodes[station.segment], &to = line_.nodes[station.segment + 1];
  const Point chord = to.at - from.at;
  const double from_weight = dot(chord, to.along), to_weight = dot(chord, from.along);
  const double behind = std::max(0.0, from.ahead(p)) * from_weight;
  const double before = std::max(0.0, -to.ahead(p)) * to_weight;
  // The two rows meet where a bend is tighter than the road is wide.
  const double per_sum = behind + before > 0 ? 1 / (behind + before) : 0;
  const double t = behind * per_sum;
  station.t = t;
  station.v = cross(chord, p - from.at) * from.per_length;
  station.t_gradient =
      (from.along * (from_weight * (1 - t)) + to.along * (to_weight * t)) * per_sum;
  station.v_gradient = left_of(chord) * from.per_length;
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
  return details_in(footprint.boxes(), Detail::Kind::road, spacing);
}

std::vector<Corridor::Piece> Corridor::pieces_near(const Box& box) const {
  std::vector<Piece> near;
  const Box reach = box.grown(kRimTolerance);
  for (const uint32_t id : index_.in(box)) {
    const Interval x = hulls_[id].x_between(reach.ymin, reach.ymax);
    if (!x.empty() && x.high >= reach.xmin && x.low <= reach.xmax) near.push_back(pieces_[id]);
  }
  return near;
}

size_t Corridor::stretch_of(uint32_t segment) const {
  const auto has_begun = [&](uint32_t piece) { return pieces_[piece].first <= segment; };
  return std::partition_point(stretch_starts_.begin(), stretch_starts_.end() - 1, has_begun) -
         stretch_starts_.begin() - 1;
}

Station Corridor::nearest_station(size_t stretch, Point& p) const {
  const std::vector<Node>& nodes = line_.nodes;
  size_t id = chords_[stretch].to(p).second;
  const bool is_lap = length_of(nodes.back().at - nodes.front().at) == 0;
  const size_t last = pieces_.size() - 1;
  constexpr int kMostSteps = 16;
  for (int step = 0; step < kMostSteps; ++step) {
    if (nodes[pieces_[id].last].ahead(p) >= 0 && (id < last || is_lap)) {
      id = id < last ? id + 1 : 0;
    } else if (nodes[pieces_[id].first].ahead(p) < 0 && (id > 0 || is_lap)) {
      id = id > 0 ? id - 1 : last;
    } else {
      break;
    }
  }
  Station station;
  station.segment = search_segment(p, pieces_[id]);
  measure(p, station);
  if (station.v < right_ || station.v > left_ || nodes[station.segment].ahead(p) < 0 ||
      nodes[station.segment + 1].ahead(p) > 0) {
    station.v = std::clamp(station.v, right_, left_);
    p = line_.point(station.segment, station.t, station.v);
  }
  return station;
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
  for (const Piece piece : pieces_near(box)) {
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
