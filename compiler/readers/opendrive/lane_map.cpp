#include "compiler/readers/opendrive/lane_map.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "format/convex.hpp"

namespace underfoot::opendrive {
namespace {

/// In metres. An edge's polyline keeps this close to its curve.
constexpr double kEdgeError = 4e-4;
constexpr double kLongestSlab = 8, kShortestSlab = 0.005;
/// Records that begin this close together end one run.
constexpr double kShortestRun = 1e-3;
/// In metres and radians. A run or a span ends soon after it has grown this long, or has turned
/// this far.
constexpr double kLongRun = 20, kBentRun = 0.5, kLongSpan = 30, kBentSpan = 0.8;
constexpr double kFurthestEdge = 1000;
/// In radians. A bank past kMostRoll is refused, and a straight past kMostStraightRoll gets a
/// warning.
constexpr double kMostRoll = 1.52, kMostStraightRoll = 0.7;

/// The ranges of s between a road's records, each stopping just short of the next.
std::vector<Interval> ranges_of(const Road& road, std::vector<double> ends) {
  const std::vector<double> starts = road.record_starts();
  ends.insert(ends.end(), starts.begin(), starts.end());
  double last = road.along.low, turn = 0;
  Point ahead = road.line.pose_at(last).ahead;
  for (const double s : road.line.nodes()) {
    const Point next = road.line.pose_at(s).ahead;
    turn += turn_between(std::exchange(ahead, next), next);
    if (s - last > kLongRun || turn > kBentRun) ends.push_back(last = s), turn = 0;
  }
  std::erase_if(ends, [&](double s) { return s < road.along.low || s > road.along.high; });
  ends.push_back(road.along.high);
  std::ranges::sort(ends);
  std::vector<Interval> ranges;
  double first = road.along.low, from = first;
  for (const double s : ends) {
    if (s - first > kShortestRun && s - from > kShortestRecord) {
      ranges.push_back({from, s - 1e-8});
      first = s;
    }
    from = s;
  }
  return ranges;
}

std::vector<LanePart> lanes_at(const Road& road, double s) {
  std::vector<LanePart> parts;
  const auto until_next = [](const auto& records, const auto* own) {
    return own == &records.back() ? INFINITY : own[1].start;
  };
  for (const size_t side : {kRight, kLeft}) {
    const LaneGroup* group = holding(road.sides[side], s);
    for (size_t k = 0; group != nullptr && k < group->lanes.size(); ++k) {
      const std::vector<Lane::Height>& heights = group->lanes[k].heights;
      LanePart part{
          group, k, holding(heights, s), {group->start, until_next(road.sides[side], group)}};
      if (part.height != nullptr) {
        part.along = {std::max(part.along.low, part.height->start),
                      std::min(part.along.high, until_next(heights, part.height))};
      }
      parts.push_back(part);
    }
    if (side == kRight) std::ranges::reverse(parts);
  }
  return parts;
}

/// The plan of the axis along which t is measured.
Point t_axis_of(const Frame& frame) {
  return turned_to(frame.ahead, {-frame.sin_pitch * frame.sin_roll, frame.cos_roll});
}

double offset_along(const Frame& frame, double t, double h) {
  return frame.leftward(t, h) / frame.cos_roll * length_of(t_axis_of(frame));
}

/// Draws the cross lines and the edges of one run.
class RunDrawer {
 public:
  RunDrawer(const Road& road, Run& run, std::vector<Hull>& folds, Doubts& doubts)
      : road_(road), run_(run), folds_(folds), doubts_(doubts) {}

  /// `before` is the run that ends where this one starts, if there is one.
  void draw(Run* before) {
    Section from = section_at(run_.along.low);
    keep(from);
    const int slabs =
        static_cast<int>(std::ceil((run_.along.high - run_.along.low) / kLongestSlab));
    add_slabs(from, section_at(run_.along.high), slabs);
    if (before != nullptr) join(*before);
    unfold();
  }

 private:
  struct Section {
    Run::CrossLine line;
    std::vector<double> offsets;

    Point at(double offset) const { return line.at + line.left * offset; }
  };

  [[noreturn]] void refuse(double s, const char* cause) const {
    throw Error(Fault::format, fmt::format("{}: at s = {:g}: {}", road_.where, s, cause));
  }

  /// The t of the lanes' edges, from right to left.
  std::vector<double> edges_at(double s) {
    const auto rights = std::ranges::count_if(run_.lanes, [](auto& p) { return p.lane().id < 0; });
    std::vector<double> edges(run_.lanes.size() + 1, value_at(road_.lane_offset, s));
    const auto stack = [&](size_t lane, size_t inner, size_t outer, double sign) {
      const double width =
          sign * (Road::outer_edge(run_.lanes[lane].lane(), edges[inner], s) - edges[inner]);
      if (width < -0.01) doubts_.add(road_.where, "a lane's width is negative, and is taken as 0");
      edges[outer] = edges[inner] + sign * std::max(width, 0.0);
    };
    for (size_t k = rights; k > 0; --k) stack(k - 1, k, k - 1, -1);
    for (size_t k = rights; k < run_.lanes.size(); ++k) stack(k, k, k + 1, 1);
    return edges;
  }

  /// Where two lanes differ, the top of the kerb is the edge.
  double raise_at(size_t edge) const {
    double raise = -INFINITY;
    for (size_t k = std::max<size_t>(edge, 1) - 1; k <= edge && k < run_.lanes.size(); ++k) {
      const LanePart& part = run_.lanes[k];
      const bool is_inner = (k == edge) == (part.lane().id > 0);
      raise = std::max(raise, part.height == nullptr ? 0
                              : is_inner             ? part.height->inner
                                                     : part.height->outer);
    }
    return raise;
  }

  Section section_at(double s) {
    constexpr double kRibsReach = 2, kStraight = 1e-4;
    const Frame frame = road_.frame_at(s);
    const double roll = std::abs(value_at(road_.superelevation, s));
    if (!(roll < kMostRoll))
      refuse(s, "it is banked to a wall, or overturned; give its superelevation in radians");
    if (roll > kMostStraightRoll && std::abs(frame.curvature) < kStraight) {
      doubts_.add(road_.where,
                  "a straight is banked by over 40 degrees; check that its superelevation is in "
                  "radians");
    }
    const Point axis = t_axis_of(frame);
    Section section{{s, frame.at, axis * (1 / length_of(axis))}, {}};
    const std::vector<double> edges = edges_at(s);
    for (size_t k = 0; k < edges.size(); ++k) {
      const double t = edges[k], h = road_.profile.height_at(s, t) + raise_at(k);
      if (!(std::abs(t) < kFurthestEdge))
        refuse(s, "a lane lies over 1 km from the reference line; check its width and offset");
      if (!(std::abs(frame.point(t, h).z) < kMaxHeight && std::abs(h) < kFurthestEdge))
        refuse(s, "its height is beyond any road's; check its elevation and lateral profile");
      const double offset = offset_along(frame, t, h);
      section.offsets.push_back(k == 0 ? offset : std::max(offset, section.offsets.back()));
    }
    for (size_t rib = 0; rib < run_.ribs; ++rib) {
      const double t = std::clamp(road_.profile.rib_at(rib, s), edges.front() - kRibsReach,
                                  edges.back() + kRibsReach);
      section.offsets.push_back(std::clamp(offset_along(frame, t, road_.profile.height_at(s, t)),
                                           -2 * kFurthestEdge, 2 * kFurthestEdge));
    }
    return section;
  }

  void keep(const Section& section) {
    run_.lines.push_back(section.line);
    run_.offsets.insert(run_.offsets.end(), section.offsets.begin(), section.offsets.end());
  }

  double stray_between(const Section& from, const Section& to) {
    double stray = 0;
    for (const double share : {0.21, 0.5, 0.79}) {
      const Section on = section_at(std::lerp(from.line.s, to.line.s, share));
      stray = std::max(stray, distance_to_segment(on.line.at, from.line.at, to.line.at));
      for (size_t k = 0; k < on.offsets.size(); ++k) {
        stray = std::max(stray, distance_to_segment(on.at(on.offsets[k]), from.at(from.offsets[k]),
                                                    to.at(to.offsets[k])));
      }
    }
    return stray;
  }

  /// At least `count` of them. `from` is kept already.
  void add_slabs(const Section& from, const Section& to, int count) {
    const double length = to.line.s - from.line.s;
    if (count <= 1 && length > 2 * kShortestSlab) {
      const double wanted = std::sqrt(stray_between(from, to) / kEdgeError);
      count = static_cast<int>(std::ceil(std::min({wanted, length / kShortestSlab, 16.0})));
    }
    if (count <= 1) return keep(to);
    Section last = from;
    for (int k = 1; k <= count; ++k) {
      Section next = k == count ? to : section_at(from.line.s + length * k / count);
      add_slabs(last, next, 1);
      last = std::move(next);
    }
  }

  /// Starts from the last cross line of `before`, unless the file has a gap or a kink there.
  void join(Run& before) {
    const Run::CrossLine& end = before.lines.back();
    Run::CrossLine& start = run_.lines.front();
    double gap = 0;
    for (const size_t edge : {size_t{0}, run_.lanes.size()}) {
      gap =
          std::max(gap, length_of(end.at + end.left * run_.offset(0, edge) - run_.corner(0, edge)));
    }
    if (gap <= kEdgeError + std::min(start.s - end.s, 2 * kShortestRun)) {
      start.at = end.at, start.left = end.left;
    } else {
      before.is_joint[1] = run_.is_joint[0] = true;
    }
  }

  /// Ends the lanes just short of where two cross lines meet, which is the centre of curvature.
  void unfold() {
    constexpr double kShare = 0.9999;
    const std::vector<double> whole = run_.offsets;
    const auto limit = [&](size_t line, double meeting, bool is_reliable) {
      const size_t first = line * run_.edges();
      for (double& offset : std::span(run_.offsets).subspan(first, run_.edges())) {
        if (offset / meeting > kShare) offset = meeting * kShare;
      }
      const double edge = whole[first + (meeting > 0 ? run_.lanes.size() : 0)];
      const double past = meeting > 0 ? edge - meeting : meeting - edge;
      if (!is_reliable || past < -kFoldReach) return;
      const auto [s, at, left] = run_.lines[line];
      const Hull fold{{at + left * meeting, at + left * (past > 0 ? edge : meeting)}, 2};
      const auto moved = [&](int end) {
        return length_of(fold.corners[end] - folds_.back().corners[end]);
      };
      if (folds_.empty() || moved(0) + moved(1) > kFoldReach / 20) folds_.push_back(fold);
      if (past > kFoldReach / 4)
        doubts_.add(road_.where, "a lane reaches past the centre of its curve, and is ended there");
    };
    for (size_t k = 0; k + 1 < run_.lines.size(); ++k) {
      const Run::CrossLine &from = run_.lines[k], &to = run_.lines[k + 1];
      const double turn = cross(from.left, to.left);
      if (turn == 0) continue;
      // Over a shorter slab, the turn is mostly the file's rounding.
      const bool is_reliable = to.s - from.s >= kShortestSlab / 2;
      limit(k, cross(to.at - from.at, to.left) / turn, is_reliable);
      limit(k + 1, cross(to.at - from.at, from.left) / turn, is_reliable);
    }
  }

  const Road& road_;
  Run& run_;
  std::vector<Hull>& folds_;
  Doubts& doubts_;
};

/// How the road's surface changes from one run to the next.
struct Break {
  double step = 0, crease = 0;
};

Break break_between(const Road& road, const Run& before, const Run& after) {
  const auto slope = [](const Vec3& a, const Vec3& b) {
    return (b.z - a.z) / std::max(length_of(b.plan() - a.plan()), 1e-9);
  };
  const double end = before.along.high, start = after.along.low;
  const double back = std::min(0.01, end - before.along.low),
               on = std::min(0.01, after.along.high - start);
  const double cos_roll = road.frame_at(start).cos_roll;
  Break found;
  for (size_t edge = 0; edge <= after.lanes.size(); ++edge) {
    const double t = after.offset(0, edge) / cos_roll;
    const Vec3 last = road.point_at(end, t), first = road.point_at(start, t);
    const double rise = slope(road.point_at(end - back, t), last);
    found.step = std::max(found.step, std::abs(first.z - last.z - rise * (start - end)));
    found.crease =
        std::max(found.crease, std::abs(slope(first, road.point_at(start + on, t)) - rise));
  }
  return found;
}

}  // namespace

std::vector<Point> Run::outline() const {
  std::vector<Point> ring;
  for (size_t k = 0; k < lines.size(); ++k) ring.push_back(corner(k, 0));
  for (size_t k = lines.size(); k-- > 0;) ring.push_back(corner(k, lanes.size()));
  return ring;
}

std::vector<Point> Run::outline(Interval across) const {
  constexpr double kClear = 0.1;
  const Road& road = span->road();
  const auto side = [&](size_t line, double t, size_t edge, double out) {
    const double s = lines[line].s, own = offset(line, edge) + out;
    const Interval all = span->across();
    const bool is_clear = t <= all.low - kClear || t >= all.high + kClear;
    return lines[line].at +
           lines[line].left *
               (is_clear ? own : offset_along(road.frame_at(s), t, road.profile.height_at(s, t)));
  };
  std::vector<Point> ring;
  if (across.low >= span->across().high + kClear || across.high <= span->across().low - kClear)
    return ring;
  for (size_t k = 0; k < lines.size(); ++k) ring.push_back(side(k, across.low, 0, -kClear));
  for (size_t k = lines.size(); k-- > 0;)
    ring.push_back(side(k, across.high, lanes.size(), kClear));
  return ring;
}

LaneMap::LaneMap(const std::vector<Road>& roads,
                 const std::function<std::vector<double>(const Road&)>& more_ends, Doubts& doubts) {
  size_t corners = 0;
  std::vector<Hull> folds;
  for (const Road& road : roads) {
    const size_t first = runs_.size();
    bool follows = false;
    for (const Interval along : ranges_of(road, more_ends(road))) {
      Run run;
      run.along = along;
      run.lanes = lanes_at(road, (along.low + along.high) / 2);
      run.ribs = road.profile.ribs();
      if (run.lanes.empty()) {
        follows = false;
        continue;
      }
      RunDrawer(road, run, folds, doubts)
          .draw(std::exchange(follows, true) ? &runs_.back() : nullptr);
      if ((corners += run.offsets.size()) > kMaxLaneCorners) {
        throw Error(Fault::limit, fmt::format("{}: the lanes pass the limit of {} corners; export "
                                              "the network in parts",
                                              road.where, kMaxLaneCorners));
      }
      runs_.push_back(std::move(run));
    }
    if (first == runs_.size()) {
      doubts.add(road.where, "a road has no lanes, and is left out");
      continue;
    }
    runs_[first].is_joint[0] = road.is_linked[0];
    runs_.back().is_joint[1] = road.is_linked[1];
    add_spans(road, first);
  }
  folds_ = Folds(std::move(folds));
  for (uint32_t run = 0; run < runs_.size(); ++run) {
    for (uint32_t line = 0; line + 1 < runs_[run].lines.size(); ++line)
      slabs_.push_back({run, line});
  }
  index_ = HullIndex(
      slabs_.size(), [&](uint32_t id) { return runs_[slabs_[id].run].hull_of(slabs_[id].line); },
      2 * kTouch);
}

void LaneMap::add_spans(const Road& road, size_t first_run) {
  constexpr double kLeastStep = 2e-4, kLeastCrease = 2e-3;
  // Each span needs posts of its own, so creases that are closer than this are left to finer posts.
  constexpr double kShortSpan = 2;
  const auto is_break = [&](const Run& before, const Run& after, double since) {
    if (after.is_joint[0] || after.along.low - before.along.high > 2 * kShortestRun) return true;
    const Break found = break_between(road, before, after);
    // A junction's blend would round a crease between two spans.
    return found.step > kLeastStep || (found.crease > kLeastCrease && road.junction.empty() &&
                                       after.along.low - since >= kShortSpan);
  };
  for (size_t first = first_run, end = first; first < runs_.size(); first = end) {
    const double since = runs_[first].along.low;
    for (++end; end < runs_.size() && !is_break(runs_[end - 1], runs_[end], since);) ++end;
    const Interval smooth{since, runs_[end - 1].along.high};
    double turn = 0;
    for (size_t from = first, k = first; k < end; ++k) {
      turn += turn_between(runs_[k].lines.front().left, runs_[k].lines.back().left);
      const Interval along{runs_[from].along.low, runs_[k].along.high};
      if (k + 1 < end && along.high - along.low < kLongSpan && turn < kBentSpan) continue;
      spans_.emplace_back(spans_.size(), road, along, smooth);
      for (; from <= k; ++from) runs_[from].span = &spans_.back();
      turn = 0;
    }
  }
}

void LaneMap::find_hits(Point p, std::vector<Hit>& hits) const {
  hits.clear();
  for (const uint32_t id : index_.at(p)) {
    const Run& run = runs_[slabs_[id].run];
    const size_t line = slabs_[id].line, lanes = run.lanes.size();
    if (run.lines[line].ahead_of(p) < -kTouch || run.lines[line + 1].ahead_of(p) > kTouch) continue;
    const auto is_left_of = [&](size_t edge, double by) {
      const Point from = run.corner(line, edge), way = run.corner(line + 1, edge) - from;
      const double area = cross(way, p - from);
      return by == 0 ? area >= 0 : area >= by * length_of(way);
    };
    if (!is_left_of(0, -kTouch) || is_left_of(lanes, kTouch)) continue;
    std::optional<uint32_t> found;
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      if (run.width(line, lane) + run.width(line + 1, lane) < kTouch / 10) continue;
      if (found && !is_left_of(lane, 0)) break;
      found = lane;
    }
    uint32_t band = 0;
    while (band < run.ribs && is_left_of(lanes + 1 + band, 0)) ++band;
    if (found) hits.push_back({slabs_[id].run, *found, band});
  }
}

}  // namespace underfoot::opendrive
