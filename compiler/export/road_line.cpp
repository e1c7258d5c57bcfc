// The path is divided evenly, and its points become the control points of a quadratic B-spline.
// Those at which the spline bends too tightly are eased. Equal chords are then laid along it.
#include "compiler/export/road_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>

#include "base/error.hpp"

namespace underfoot {
namespace {

/// In half widths of the road. Rows would cross at a radius of 1.
constexpr double kLeastRadius = 1.1;
/// Some readers cut a lap's ends square and others mitre them, so the line runs straight there.
constexpr double kLeastRadiusAtSeam = 100;
/// ASAM's library closes a lap only if its start lies ahead of its end, by however little.
constexpr double kLapGap = 2e-5;
/// Points closer than this, in metres, are one.
constexpr double kOnePlace = 1e-6;

double distance_to_chord(Point p, Point from, Point to) {
  const Point chord = to - from;
  const double share = dot(p - from, chord) / std::max(dot(chord, chord), 1e-300);
  return length_of(p - from - chord * std::clamp(share, 0.0, 1.0));
}

/// Its parameter counts control points. Each shapes the piece within half a step of it.
class PathSpline {
 public:
  /// The control points are at most `step` apart. `places` gets the parameter of each of `path`.
  PathSpline(const std::vector<Point>& path, bool closed, double step, std::vector<double>& places)
      : closed_(closed) {
    // Points that crowd together, as in the log of a vehicle that stands, add only noise.
    std::vector<Point> kept{path.front()};
    std::vector<double> along{0};
    for (const Point& point : path) {
      const double apart = length_of(point - kept.back());
      places.push_back(along.back() + apart);
      if (apart > (&point == &path.back() ? 0 : step / 2)) {
        kept.push_back(point), along.push_back(places.back());
      }
    }
    steps_ = std::max(4, static_cast<int>(std::ceil(along.back() / step)));
    step_ = along.back() / steps_;
    if (kept.size() < 2) return;
    for (double& place : places) place /= step_;
    for (size_t k = 1; std::ssize(points_) <= steps_;) {
      const double wanted = step_ * static_cast<double>(points_.size());
      while (k + 1 < kept.size() && along[k] < wanted) ++k;
      const double share = (wanted - along[k - 1]) / (along[k] - along[k - 1]);
      points_.push_back(kept[k - 1] + (kept[k] - kept[k - 1]) * share);
    }
  }

  /// False for a lap so much smaller than a step that all its points were taken as one.
  bool has_length() const { return step_ > 0; }
  /// The parameter of the end.
  int steps() const { return steps_; }
  double step() const { return step_; }

  /// Past its end, a lap begins again and any other line runs straight on.
  Point at(double t) const {
    const int i = static_cast<int>(std::lround(closed_ ? t : std::min<double>(t, steps_)));
    const auto [in, out] = legs(i);
    const double u = t - i;
    return point(i) + (in + out) * (u / 2) + (out - in) * (0.125 + u * u / 2);
  }

  /// Draws control points towards their neighbours until no bend is tighter than a road of this
  /// half width allows. Returns the place of one that would have to move too far.
  std::optional<Point> ease(double half_width) {
    constexpr int kMostMoves = 20'000;
    const std::vector<Point> before = points_;
    std::vector<int> moves(steps_);
    std::deque<int> waiting;
    std::vector<bool> is_waiting(steps_);
    const auto look_at = [&](int i) {
      if (!closed_ && (i <= 0 || i >= steps_)) return;
      i = (i + steps_) % steps_;
      const double radius = half_width * (i == 0 ? kLeastRadiusAtSeam : kLeastRadius);
      if (!is_waiting[i] && is_tighter(i, radius)) waiting.push_back(i), is_waiting[i] = true;
    };
    for (int i = 0; i < steps_; ++i) look_at(i);
    for (; !waiting.empty(); waiting.pop_front()) {
      const int i = waiting.front();
      is_waiting[i] = false;
      const auto [in, out] = legs(i);
      points_[i] = points_[i] + (out - in) * 0.05;
      if (++moves[i] > kMostMoves || length_of(points_[i] - before[i]) > 4 * (half_width + step_))
        return before[i];
      for (const int near : {i - 1, i, i + 1}) look_at(near);
    }
    return std::nullopt;
  }

  /// The parameter of the next point after `t` that is `chord` away from it.
  double chord_end(double t, double chord) const {
    const Point from = at(t);
    const double stride = std::min(0.5, chord / step_);
    double low = t, high = t + stride;
    // A lap may be too small to hold the chord at all.
    while (length_of(at(high) - from) < chord && !(closed_ && high > t + steps_)) {
      low = high, high += stride;
    }
    for (int halving = 0; halving < 36; ++halving) {
      const double middle = (low + high) / 2;
      (length_of(at(middle) - from) < chord ? low : high) = middle;
    }
    return (low + high) / 2;
  }

 private:
  Point point(int i) const { return points_[closed_ ? (i + steps_) % steps_ : i]; }

  /// The steps to a control point and from it.
  std::pair<Point, Point> legs(int i) const {
    const int to = closed_ ? i : std::max(i, 1), from = closed_ ? i : std::min(i, steps_ - 1);
    return {point(to) - point(to - 1), point(from + 1) - point(from)};
  }

  /// Over a piece the derivative goes straight from one leg to the other, and the curvature is
  /// greatest where that is shortest.
  bool is_tighter(int i, double radius) const {
    const auto [in, out] = legs(i);
    const double slowest = distance_to_chord({}, in, out);
    return dot(in, out) <= 0 || std::abs(cross(in, out)) * radius > slowest * slowest * slowest;
  }

  std::vector<Point> points_;
  bool closed_;
  int steps_ = 0;
  double step_ = 0;
};

/// Points on a spline, an equal chord apart.
struct Chords {
  std::vector<double> places;  ///< Their parameters.
  std::vector<Point> points;
};

/// The last chord reaches the end or passes it.
Chords chords_to_end(const PathSpline& spline, double chord) {
  Chords chords{{0}, {spline.at(0)}};
  do {
    chords.places.push_back(spline.chord_end(chords.places.back(), chord));
    chords.points.push_back(spline.at(chords.places.back()));
  } while (chords.places.back() < spline.steps() - kOnePlace / spline.step());
  return chords;
}

/// A lap is seldom a whole number of increments. So this finds the nearest chord that closes it,
/// and then scales the lap about its middle until that chord is the increment.
Chords chords_round_lap(const PathSpline& spline, double increment) {
  Chords chords = chords_to_end(spline, increment);
  const Point forward = unit(spline.at(1e-3) - spline.at(0));
  const auto overshoot = [&] { return dot(chords.points.back() - chords.points.front(), forward); };
  const size_t count = chords.points.size() - (overshoot() > increment / 2 ? 1 : 0);
  chords.places.resize(count), chords.points.resize(count);
  double chord = increment;
  for (int trial = 0; trial < 20 && count > 3 && std::abs(overshoot() + kLapGap) > kLapGap / 10;
       ++trial) {
    chord -= (overshoot() + kLapGap) / static_cast<double>(count - 1);
    chord = std::clamp(chord, increment / 2, 2 * increment);
    for (size_t k = 1; k < count; ++k) {
      chords.places[k] = spline.chord_end(chords.places[k - 1], chord);
      chords.points[k] = spline.at(chords.places[k]);
    }
  }
  Point middle;
  for (const Point point : chords.points)
    middle = middle + point * (1.0 / static_cast<double>(count));
  for (Point& point : chords.points) point = middle + (point - middle) * (increment / chord);
  return chords;
}

/// A file holds headings as floats. Each aims from where the earlier ones really led, so their
/// rounding does not add up.
void lay_nodes(const std::vector<Point>& points, Point start, RoadLine& road) {
  const double increment = road.line.increment;
  std::vector<crg::Node>& nodes = road.line.nodes;
  Point reached = points.front(), in;
  for (size_t k = 0; k < points.size(); ++k) {
    Point out = in;
    if (k + 1 < points.size()) {
      const Point aim = points[k + 1] - reached;
      road.headings.push_back(static_cast<float>(std::atan2(aim.y, aim.x)));
      const double heading = road.headings.back();
      out = {std::cos(heading), std::sin(heading)};
    }
    nodes.push_back({start + reached, unit(in + out), 0, 0, 1 / increment});
    reached = reached + out * increment, in = out;
  }
  if (road.closed) nodes[0].along = nodes.back().along = unit(nodes[0].along + nodes.back().along);
}

/// The first node at which the line turns by over 90 degrees, or its rows cross.
std::optional<Point> find_fold(const crg::ReferenceLine& line, double half_width) {
  for (size_t k = 0; k + 1 < line.nodes.size(); ++k) {
    const Point forward = (line.nodes[k + 1].at - line.nodes[k].at) * (1 / line.increment);
    const double squeeze = std::abs(dot(line.mitre(k + 1, k) - line.mitre(k, k), forward));
    if (!(dot(line.nodes[k].along, forward) > 0.7 && squeeze * half_width < line.increment))
      return line.nodes[k].at;
  }
  return std::nullopt;
}

/// A path may cross itself, so each of its points is looked for only near its own parameter.
void match_points(std::span<const Vec3> path, const std::vector<double>& places,
                  const std::vector<double>& node_places, RoadLine& road) {
  constexpr double kReach = 12;
  const std::vector<crg::Node>& nodes = road.line.nodes;
  for (size_t k = 0; k < path.size(); ++k) {
    const Point p = path[k].plan();
    const auto first_past =
        std::lower_bound(node_places.begin() + 1, node_places.end() - 1, places[k] - kReach);
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t end = first_past - node_places.begin(); end < nodes.size(); ++end) {
      const double distance = distance_to_chord(p, nodes[end - 1].at, nodes[end].at);
      if (distance < least) least = distance, nearest = end;
      if (node_places[end] > places[k] + kReach) break;
    }
    if (length_of(p - nodes[nearest - 1].at) < length_of(p - nodes[nearest].at)) --nearest;
    road.nearest_nodes.push_back(nearest);
    if (least > road.departure) road.departure = least, road.furthest = k;
  }
}

bool is_lap(std::span<const Vec3> path) {
  // Ends that are further apart in height are on different decks, as on a helical ramp.
  constexpr double kOneLevel = 0.5;
  const Vec3 gap = path.back() - path.front();
  return length_of(gap.plan()) < kOnePlace &&
         !(std::isfinite(gap.z) && std::abs(gap.z) >= kOneLevel);
}

}  // namespace

RoadLine fit_road_line(std::span<const Vec3> path, double width, double increment,
                       const std::string& name) {
  const double half_width = width / 2;
  const auto too_tight = [&](Point where) {
    return Error(fmt::format(
        "{}: the path turns too tightly near ({:.2f}, {:.2f}) for a road that is {:g} m wide, with "
        "rows {:g} m apart; give a smaller --width or --spacing, or round that corner",
        name, where.x, where.y, width, increment));
  };
  // Counting from the start keeps the digits that map coordinates would take.
  const Point start = path.front().plan();
  std::vector<Point> plan;
  for (const Vec3& point : path) plan.push_back(point.plan() - start);
  if (std::ranges::all_of(plan, [](Point p) { return length_of(p) < kOnePlace; })) {
    throw Error(name + ": a path needs two different points; give one x,y on each line");
  }

  RoadLine road;
  road.closed = is_lap(path);
  road.line.increment = increment;
  std::vector<double> places;
  PathSpline spline(plan, road.closed, std::max(half_width / 4, increment / 2), places);
  if (!spline.has_length()) throw too_tight(start);
  if (const auto corner = spline.ease(half_width)) throw too_tight(start + *corner);
  const Chords chords =
      road.closed ? chords_round_lap(spline, increment) : chords_to_end(spline, increment);
  if (chords.points.size() < 2) throw too_tight(start);
  lay_nodes(chords.points, start, road);
  if (const auto fold = find_fold(road.line, half_width)) throw too_tight(*fold);
  match_points(path, places, chords.places, road);
  if (road.departure > half_width) throw too_tight(path[road.furthest].plan());
  return road;
}

}  // namespace underfoot
