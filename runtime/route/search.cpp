// A* with jump points (Harabor and Grastien): of the many equally short ways across open ground it
// tries only the one that runs diagonally first, so it need stop only at the corners of obstacles.

#include "runtime/route/search.hpp"

#include <algorithm>
#include <queue>

#include "runtime/route/visits.hpp"

namespace underfoot {
namespace {

/// Costs are whole numbers, so that equal ways tie exactly.
constexpr int64_t kStraight = 1 << 16, kDiagonal = 92682;
/// Weighted A*: the estimate is raised by this many 128ths. A route may be that much longer than
/// the shortest, and in return the search skips most places that could at best tie with it.
constexpr int64_t kGreed = 6;
/// A way out of water or fire costs this many times its length, so that it is short.
constexpr int64_t kEscapeWeight = 10;
/// A diagonal pauses after this many steps, so that one that leads away is not followed far.
constexpr uint32_t kLongestDiagonal = 16;
/// The extra cost of a node with a metre less than full clearance, which keeps routes off the
/// edges.
constexpr double kCrowding = 0.3;

constexpr uint32_t kFirstNodeKey = kMaxLeafTiles * kLeavesPerTile, kGoalKey = UINT32_MAX - 1;

int64_t octile(int64_t x, int64_t y) {
  const auto [shorter, longer] = std::minmax({std::abs(x), std::abs(y)});
  return longer + (shorter * (kDiagonal - kStraight) >> 16);
}

class Search {
 public:
  Search(Walkable& ground, Walkable* escape, const Terminal& goal)
      : ground_(ground),
        escape_(escape),
        map_(ground.passage().map()),
        columns_(map_.space().grid().columns()),
        cost_per_metre_(kStraight / map_.space().spacing()),
        goal_(goal) {
    const Point at = map_.space().in_leaves(goal.at);
    goal_x_ = std::llround(at.x * kStraight), goal_y_ = std::llround(at.y * kStraight);
    for (const Place& place : goal.places) {
      if (!place.is_node()) ground.add_stop(place.leaf);
    }
  }

  std::vector<Place> run(const Terminal& start) {
    for (const Place& place : start.places) reach(place, {}, cost(start.at, place.point(map_)));
    while (!queue_.empty()) {
      const Queued next = queue_.top();
      queue_.pop();
      Visit& visit = visits_[next.visit];
      if (!visit.is_open) continue;
      if (visit.key == kGoalKey) return way_to(visit.parent);
      visit.is_open = false;
      current_ = next.visit, so_far_ = visit.cost;
      expand(place_of(visit.key), visit.heading);
    }
    return {};
  }

 private:
  struct Queued {
    int64_t estimate;
    uint32_t visit;
    /// No two entries compare equal, so the order does not depend on the library's heap.
    bool operator<(const Queued& other) const {
      return estimate != other.estimate ? estimate > other.estimate : visit < other.visit;
    }
  };

  uint32_t key_of(const Place& place) const {
    return place.is_node() ? kFirstNodeKey + place.node : place.leaf.y * columns_ + place.leaf.x;
  }
  Place place_of(uint32_t key) const {
    return key >= kFirstNodeKey ? Place{{}, key - kFirstNodeKey}
                                : Place{{key % columns_, key / columns_}};
  }
  /// The octile distance, as between leaves, so that a way over nodes does not seem shorter.
  int64_t cost(Point a, Point b) const {
    return octile(std::llround((b.x - a.x) * cost_per_metre_),
                  std::llround((b.y - a.y) * cost_per_metre_));
  }
  int64_t left_from(const Place& place) const {
    if (place.is_node()) return cost(map_.point(place.node), goal_.at);
    return octile(place.leaf.x * kStraight + kStraight / 2 - goal_x_,
                  place.leaf.y * kStraight + kStraight / 2 - goal_y_);
  }

  bool leads_to_goal(const Place& place) const {
    return std::ranges::any_of(goal_.places,
                               [&](const Place& last) { return key_of(last) == key_of(place); });
  }

  /// A place that is reached more cheaply is opened again. Otherwise jump points could miss a
  /// route.
  void reach(uint32_t key, Heading heading, int64_t further, int64_t left) {
    const int64_t total = so_far_ + further * weight_;
    const uint32_t index = visits_.find_or_add(key);
    if (visits_[index].cost <= total) return;
    visits_[index] = {total, key, current_, heading, true};
    queue_.push({total + left + (left * kGreed >> 7), index});
  }
  void reach(const Place& place, Heading heading, int64_t further) {
    reach(key_of(place), heading, further, left_from(place));
  }

  void expand(const Place& place, Heading heading) {
    const bool escaping =
        escape_ != nullptr &&
        !(place.is_node() ? ground_.passage().allows(place.node) : ground_.has(place.leaf));
    weight_ = escaping ? kEscapeWeight : 1;
    if (escaping && double(so_far_) > kLongestEscape * kEscapeWeight * cost_per_metre_) return;
    Walkable& walkable = escaping ? *escape_ : ground_;
    const bool is_stop = place.is_node() || walkable.is_stop(place.leaf);
    if (is_stop && leads_to_goal(place)) reach(kGoalKey, {}, left_from(place), 0);
    if (place.is_node()) return leave_node(place.node, walkable);
    if (is_stop) enter_nodes(place.leaf, walkable);
    if (!escaping) return jump_on(place.leaf, is_stop ? Heading{} : heading);
    for (const Heading way : kHeadings) {
      if (!walkable.can_step(place.leaf, way)) continue;
      reach({moved(place.leaf, way.x, way.y)}, {}, way.x * way.y != 0 ? kDiagonal : kStraight);
    }
  }

  void jump_on(LeafIndex from, Heading came) {
    if (came.x == 0 && came.y == 0) {
      for (const Heading way : kHeadings) {
        way.x* way.y != 0 ? run_diagonally(from, way) : run_straight(from, way, 0);
      }
    } else if (came.x != 0 && came.y != 0) {
      run_straight(from, {came.x, 0}, 0);
      run_straight(from, {0, came.y}, 0);
      run_diagonally(from, came);
    } else {
      run_straight(from, came, 0);
      for (const int sign : {1, -1}) {
        const Heading side{int8_t(came.y * sign), int8_t(came.x * sign)};
        const LeafIndex beside = moved(from, side.x, side.y);
        if (!ground_.has(beside) || ground_.has(moved(beside, -came.x, -came.y))) continue;
        run_straight(from, side, 0);
        run_diagonally(from, {int8_t(came.x + side.x), int8_t(came.y + side.y)});
      }
    }
  }

  void run_straight(LeafIndex from, Heading way, int64_t before) {
    const auto steps = static_cast<int>(ground_.jump(from, way));
    if (steps > 0)
      reach({moved(from, way.x * steps, way.y * steps)}, way, before + steps * kStraight);
  }

  void run_diagonally(LeafIndex at, Heading way) {
    for (uint32_t steps = 1; ground_.can_step(at, way); ++steps) {
      at = moved(at, way.x, way.y);
      if (steps == kLongestDiagonal || ground_.is_stop(at))
        return reach({at}, way, steps * kDiagonal);
      run_straight(at, {way.x, 0}, steps * kDiagonal);
      run_straight(at, {0, way.y}, steps * kDiagonal);
    }
  }

  /// Whether the node is on the ground in a walkable leaf. The leaf already offers that way, so
  /// such a node is used only to get from the leaves to the other nodes.
  bool is_on_leaf(NodeId id, Walkable& walkable) const {
    return map_.node(id).is_ground() && walkable.has(map_.space().leaf_at(map_.point(id)));
  }

  void enter_nodes(LeafIndex leaf, Walkable& walkable) {
    for (const RouteMap::GroundNode& node : map_.ground_nodes(leaf)) {
      const bool leads_off =
          std::any_of(kHeadings.begin(), kHeadings.begin() + 4, [&](Heading way) {
            const NodeId next = map_.beside(node.id, way);
            return next != kNoNode && !is_on_leaf(next, walkable);
          });
      if (!leads_off && !leads_to_goal({{}, node.id})) continue;
      if (!walkable.passage().allows(node.id)) continue;
      reach({{}, node.id}, {}, cost(map_.space().centre(leaf), map_.point(node.id)));
    }
  }

  void leave_node(NodeId id, Walkable& walkable) {
    const Point at = map_.point(id);
    const bool on_leaf = is_on_leaf(id, walkable);
    if (on_leaf) {
      const LeafIndex leaf = map_.space().leaf_at(at);
      reach({leaf}, {}, cost(at, map_.space().centre(leaf)));
    }
    for (const Heading way : kHeadings) {
      const NodeId next = walkable.passage().step(id, way);
      if (next == kNoNode || (on_leaf && is_on_leaf(next, walkable))) continue;
      const double lack = (kMostClearance - map_.node(next).clearance) * kClearanceUnit;
      reach({{}, next}, {},
            std::llround(double(cost(at, map_.point(next))) * (1 + kCrowding * lack * lack)));
    }
  }

  std::vector<Place> way_to(uint32_t last) {
    std::vector<Place> way;
    for (uint32_t index = last; index != Visit::kNoParent; index = visits_[index].parent) {
      const Place place = place_of(visits_[index].key);
      if (!way.empty() && !place.is_node() && !way.back().is_node()) {
        // The jump from here ran diagonally, then straight.
        const int x = way.back().leaf.x - place.leaf.x, y = way.back().leaf.y - place.leaf.y;
        const int steps = std::min(std::abs(x), std::abs(y));
        if (steps > 0 && std::abs(x) != std::abs(y)) {
          way.push_back({moved(place.leaf, x > 0 ? steps : -steps, y > 0 ? steps : -steps)});
        }
      }
      way.push_back(place);
    }
    std::ranges::reverse(way);
    return way;
  }

  Walkable& ground_;
  Walkable* escape_;
  const RouteMap& map_;
  uint32_t columns_;
  double cost_per_metre_;
  const Terminal& goal_;
  int64_t goal_x_ = 0, goal_y_ = 0;

  Visits visits_;
  std::priority_queue<Queued> queue_;
  /// Of the place that is being expanded.
  uint32_t current_ = Visit::kNoParent;
  int64_t so_far_ = 0, weight_ = 1;
};

}  // namespace

std::vector<Place> search(Walkable& ground, Walkable* escape, const Terminal& start,
                          const Terminal& goal) {
  return Search(ground, escape, goal).run(start);
}

}  // namespace underfoot
