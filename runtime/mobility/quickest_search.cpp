// A* from the centre of a square to those of its neighbours. Costs are the times of a field whose
// parts are 1 m wide.

#include "runtime/mobility/quickest_search.hpp"

#include <bit>
#include <numbers>
#include <queue>
#include <utility>

#include "base/error.hpp"

namespace underfoot {
namespace {

/// In seconds a metre, for NoGo::costly: far slower than the slowest ground that can be crossed.
constexpr float kNoGoPace = 5000;

class QuickestSearch {
 public:
  QuickestSearch(SpeedField& field, Waypoint goal, NoGo no_go)
      : field_(field),
        map_(field.map()),
        goal_(goal),
        goal_at_(field.in_parts(goal.point(field))),
        tiles_(size_t{field.tile_columns()} * field.tile_rows()) {
    paces_.push_back(no_go == NoGo::costly ? kNoGoPace : INFINITY);
    for (uint32_t step = 1; step <= UINT16_MAX >> kLimitBits; ++step) {
      paces_.push_back(1 / speed_of(step << kLimitBits));
    }
    least_pace_ = 1 / field.vehicle().max_speed;
  }

  std::vector<Waypoint> run(Waypoint start) {
    current_ = start;
    start.node() != kNoNode ? reach(start.node(), 0) : reach(field_.square(start.x, start.y), 0);
    while (!queue_.empty()) {
      current_ = queue_.top().waypoint;
      queue_.pop();
      if (const NodeId node = current_.node(); node != kNoNode) {
        if (settle(nodes_[node])) leave(node);
      } else if (const Square square = field_.square(current_.x, current_.y);
                 settle(reached(square))) {
        leave(square);
      }
      if (current_ == goal_) return way_from(start);
    }
    return {};
  }

 private:
  struct Reached {
    float cost = INFINITY;
    Waypoint from;
  };
  struct Queued {
    /// The bits of the estimate, which sort as it does, above a serial number. No two are equal, so
    /// the order does not depend on the library's heap.
    uint64_t key;
    Waypoint waypoint;

    bool operator<(const Queued& other) const { return key > other.key; }
  };
  struct Tile {
    std::vector<Reached> squares;
    /// The nodes from which a way leaves the squares, by the index of the square that each is on.
    std::vector<std::pair<uint32_t, NodeId>> exits;
  };

  float pace(Rating rating) const {
    return rating == kNoTerrain ? INFINITY : paces_[rating >> kLimitBits];
  }
  bool is_open(Rating rating) const { return pace(rating) != INFINITY; }
  static Point middle(const Square& square) {
    return {square.x + square.side / 2.0, square.y + square.side / 2.0};
  }
  Point middle(NodeId id) const { return field_.in_parts(map_.point(id)); }

  Reached& reached(const Square& square) {
    if (tiles_[square.tile].squares.empty()) prepare(square.tile);
    return tiles_[square.tile].squares[square.index];
  }

  void prepare(uint32_t index) {
    const size_t count = kLeavesPerTile + field_.tile(index).parts.size();
    if ((squares_ += count) > kMaxSearchedSquares) {
      throw Error(Fault::limit, "route: the search has passed its limit of " +
                                    std::to_string(kMaxSearchedSquares) +
                                    " squares of ground; plan the way in shorter legs");
    }
    Tile& tile = tiles_[index];
    tile.squares.resize(count);
    for (const NodeId id : field_.nodes_over(index)) {
      if (!field_.is_on_square(id)) continue;
      const bool leads_off =
          std::any_of(kHeadings.begin(), kHeadings.begin() + 4, [&](Heading way) {
            const NodeId next = map_.beside(id, way);
            return next != kNoNode && !field_.is_on_square(next);
          });
      const Square square = field_.square_at(map_.point(id));
      if (leads_off && square.tile == index) tile.exits.emplace_back(square.index, id);
    }
    std::ranges::sort(tile.exits);
  }

  /// Marks a waypoint as settled, with a cost below that of any way to it. False if it already was.
  bool settle(Reached& known) {
    so_far_ = std::exchange(known.cost, -1);
    return so_far_ >= 0;
  }

  void reach(Reached& known, Waypoint waypoint, Point at, double further) {
    const auto cost = static_cast<float>(so_far_ + further);
    if (cost >= known.cost) return;
    known = {cost, current_};
    const auto estimate = static_cast<float>(cost + least_pace_ * distance_between(at, goal_at_));
    queue_.push({uint64_t{std::bit_cast<uint32_t>(estimate)} << 32 | pushed_++, waypoint});
  }
  void reach(const Square& square, double further) {
    reach(reached(square), Waypoint::of(square), middle(square), further);
  }
  void reach(NodeId id, double further) {
    reach(nodes_[id], Waypoint::of(id), middle(id), further);
  }

  /// Each of the two has a share of the way between their centres, in proportion to its side.
  void cross(const Square& from, const Square& to, double length) {
    if (!is_open(to.rating)) return;
    reach(to, length * (from.side * pace(from.rating) + to.side * pace(to.rating)) /
                  (from.side + to.side));
  }

  void leave(const Square& from) {
    const auto next = [&](Heading way, uint32_t along = 0) {
      const auto past = [&](int8_t sign) { return sign > 0 ? from.side : sign < 0 ? -1U : along; };
      return field_.square(from.x + past(way.x), from.y + past(way.y));
    };
    std::array<bool, 4> is_alike{};
    for (int k = 0; k < 4; ++k) {
      const Square beside = next(kHeadings[k]);
      is_alike[k] = beside.side == from.side && is_open(beside.rating);
      for (uint32_t along = 0; along < from.side; along += beside.side) {
        const Square to = along == 0 ? beside : next(kHeadings[k], along);
        cross(from, to,
              to.side == from.side ? from.side : distance_between(middle(from), middle(to)));
      }
    }
    // Heading 4 + k lies between k and the next, and a step along it cuts no corner.
    for (int k = 0; k < 4; ++k) {
      if (!is_alike[k] || !is_alike[(k + 1) % 4]) continue;
      const Square to = next(kHeadings[4 + k]);
      if (to.side == from.side) cross(from, to, std::numbers::sqrt2 * from.side);
    }

    const auto& exits = tiles_[from.tile].exits;
    for (auto exit = std::ranges::lower_bound(exits, std::pair{from.index, NodeId{0}});
         exit != exits.end() && exit->first == from.index; ++exit) {
      reach(exit->second, distance_between(middle(from), middle(exit->second)) * pace(from.rating));
    }
  }

  void leave(NodeId from) {
    const bool on_square = field_.is_on_square(from);
    const float own_pace = pace(field_.node_rating(from));
    if (on_square) {
      const Square square = field_.square_at(map_.point(from));
      reach(square, distance_between(middle(from), middle(square)) * own_pace);
    }
    for (const Heading way : kHeadings) {
      const NodeId to =
          map_.step(from, way, [&](NodeId id) { return is_open(field_.node_rating(id)); });
      if (to == kNoNode || (on_square && field_.is_on_square(to))) continue;
      reach(to, distance_between(middle(from), middle(to)) *
                    (own_pace + pace(field_.node_rating(to))) / 2);
    }
  }

  std::vector<Waypoint> way_from(Waypoint start) {
    std::vector<Waypoint> way{goal_};
    while (way.back() != start) {
      const Waypoint last = way.back();
      way.push_back(
          (last.node() != kNoNode ? nodes_[last.node()] : reached(field_.square(last.x, last.y)))
              .from);
    }
    std::ranges::reverse(way);
    return way;
  }

  SpeedField& field_;
  const RouteMap& map_;
  Waypoint goal_;
  Point goal_at_;
  std::vector<float> paces_;  ///< By the steps of a rating's speed.
  double least_pace_ = 0;

  std::vector<Tile> tiles_;
  uint64_t squares_ = 0;
  std::unordered_map<NodeId, Reached> nodes_;
  std::priority_queue<Queued> queue_;
  uint32_t pushed_ = 0;
  /// Of the waypoint that is being left.
  Waypoint current_;
  float so_far_ = 0;
};

}  // namespace

std::vector<Waypoint> search_quickest(SpeedField& field, Waypoint start, Waypoint goal,
                                      NoGo no_go) {
  return QuickestSearch(field, goal, no_go).run(start);
}

}  // namespace underfoot
