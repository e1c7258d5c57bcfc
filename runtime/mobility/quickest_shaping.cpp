#include "runtime/mobility/quickest_shaping.hpp"

#include "runtime/route/shaping.hpp"

namespace underfoot {
namespace {

/// In parts. A shortcut keeps this far from no-go squares, so that rounding cannot put it in one.
constexpr double kRoundingMargin = 0.02;

struct Turn {
  Point at;
  NodeId node = kNoNode;
  bool on_square = true;
  double time = 0;  ///< From the start.
};

/// Calls visit(square, share of the line) for each square that a line crosses, until it returns
/// false, and says whether it never did. The ends are in parts.
template <class SquareAt, class Visit>
bool trace(Point a, Point b, SquareAt&& square_at, Visit&& visit) {
  const Point way{b.x - a.x, b.y - a.y};
  // A line that begins on a border is in the square that it heads into.
  const auto first = [](double from, double rate) {
    return uint32_t(int64_t(rate < 0 ? std::ceil(from) - 1 : std::floor(from)));
  };
  uint32_t x = first(a.x, way.x), y = first(a.y, way.y);
  for (double share = 0;;) {
    const Square square = square_at(x, y);
    const auto exit = [&](double from, double rate, uint32_t low) {
      return rate == 0 ? INFINITY : (low + (rate > 0 ? square.side : 0.0) - from) / rate;
    };
    const double by_x = exit(a.x, way.x, square.x), by_y = exit(a.y, way.y, square.y);
    const double next = std::max(share, std::min({by_x, by_y, 1.0}));
    if (!visit(square, next - share)) return false;
    if (next >= 1 - 1e-9) return true;
    share = next;
    const auto moved_on = [&](bool leaves, double from, double rate, uint32_t low) {
      if (leaves) return rate > 0 ? low + square.side : low - 1;
      return uint32_t(std::clamp<double>(from + rate * share, low, low + square.side - 1));
    };
    x = moved_on(by_x <= by_y, a.x, way.x, square.x);
    y = moved_on(by_x > by_y, a.y, way.y, square.y);
  }
}

class QuickestShaper {
 public:
  explicit QuickestShaper(SpeedField& field) : field_(field), map_(field.map()) {}

  Route shape(const Footing& from, std::span<const Waypoint> way, const Footing& to) {
    turns_.push_back({from.at, kNoNode, way.front().node() == kNoNode});
    for (const Waypoint waypoint : way) {
      const NodeId node = waypoint.node();
      add_step({waypoint.point(field_), node, node == kNoNode || field_.is_on_square(node)});
    }
    add_step({to.at, kNoNode, way.back().node() == kNoNode});
    // The second pass joins straights that the first had to end early.
    for (int pass = 0; pass < 2; ++pass) cut_corners();

    RouteBuilder builder(map_, field_.surfaces(), from);
    for (size_t k = 1; k < turns_.size(); ++k) {
      builder.add_leg(turns_[k].at, turns_[k - 1].on_square && turns_[k].on_square);
    }
    Route route = builder.finish();
    route.time = turns_.back().time;
    return route;
  }

 private:
  void add_step(Turn turn) {
    const Turn& last = turns_.back();
    if (last.on_square && turn.on_square) {
      turn.time = last.time + time_over_squares(last.at, turn.at);
    } else {
      // One of the two may be an end of the route, which goes at its node's speed.
      const NodeId a = last.node != kNoNode ? last.node : turn.node;
      const NodeId b = turn.node != kNoNode ? turn.node : last.node;
      turn.time = last.time + distance_between(last.at, turn.at) * (pace_at(a) + pace_at(b)) / 2;
    }
    turns_.push_back(turn);
  }

  void cut_corners() {
    std::vector<Turn> kept{turns_.front()};
    for (size_t first = 0, last = 0; first + 1 < turns_.size(); first = last) {
      const auto before = [&](size_t end) { return turns_[end].time - turns_[first].time; };
      last = furthest_cut(first, turns_.size(), [&](size_t end) {
        return shortcut_time(turns_[first], turns_[end]) <= before(end) * (1 + 1e-6);
      });
      const double time =
          last > first + 1 ? shortcut_time(turns_[first], turns_[last]) : before(last);
      const double so_far = kept.back().time;
      kept.emplace_back(turns_[last]).time = so_far + time;
    }
    turns_ = std::move(kept);
  }

  double pace_at(NodeId id) { return 1.0 / speed_of(field_.node_rating(id)); }

  /// Leaves out squares that are no-go, which a step of the search can touch only at a border.
  double time_over_squares(Point a, Point b) {
    double pace = 0;
    trace(
        field_.in_parts(a), field_.in_parts(b),
        [&](uint32_t x, uint32_t y) { return field_.square(x, y); },
        [&](const Square& square, double share) {
          if (is_go(square.rating)) pace += share / speed_of(square.rating);
          return true;
        });
    return pace * distance_between(a, b);
  }

  /// Whether the lines `offset` parts to either side of a shortcut miss all no-go squares. Beside
  /// the ends they need not, because the vehicle is there already.
  template <class SquareAt>
  bool has_room(Point a, Point b, double offset, SquareAt&& square_at) {
    const double length = distance_between(a, b);
    if (length <= 2 * offset) return true;
    const Point step{(b.x - a.x) / length * offset, (b.y - a.y) / length * offset};
    return std::ranges::all_of(std::array{-1.0, 1.0}, [&](double side) {
      return trace({a.x + step.x - side * step.y, a.y + step.y + side * step.x},
                   {b.x - step.x - side * step.y, b.y - step.y + side * step.x}, square_at,
                   [](const Square& square, double) { return is_go(square.rating); });
    });
  }

  /// Infinite if the vehicle cannot drive straight there.
  double shortcut_time(const Turn& from, const Turn& to) {
    if (!from.on_square || !to.on_square) return time_over_nodes(from.node, to.node);
    const Point a = field_.in_parts(from.at), b = field_.in_parts(to.at);
    // A cell that is wider than the vehicle has not been slowed by its neighbours, so the wheels'
    // own tracks are looked at too.
    const double track = 0.45 * std::min(field_.vehicle().width / field_.part_metres(),
                                         std::ldexp(1, field_.part_shift()));
    const bool is_clear =
        has_room(a, b, kRoundingMargin,
                 [&](uint32_t x, uint32_t y) { return field_.square(x, y); }) &&
        has_room(a, b, track, [&](uint32_t x, uint32_t y) { return field_.raw_square(x, y); });
    return is_clear ? time_over_squares(from.at, to.at) : INFINITY;
  }

  double time_over_nodes(NodeId from, NodeId to) {
    if (from == kNoNode || to == kNoNode) return INFINITY;
    const auto is_allowed = [&](NodeId id) { return is_go(field_.node_rating(id)); };
    double paces = 0, steps = 0;
    NodeId last = from;
    const bool is_clear = map_.walk(from, to, is_allowed, [&](NodeId id, double, double) {
      paces += (pace_at(last) + pace_at(id)) / 2, ++steps;
      last = id;
      return id == to || !field_.is_on_square(id);
    });
    return is_clear && steps > 0
               ? distance_between(map_.point(from), map_.point(to)) * paces / steps
               : INFINITY;
  }

  SpeedField& field_;
  const RouteMap& map_;
  std::vector<Turn> turns_;
};

}  // namespace

Route shape_quickest(const Footing& from, std::span<const Waypoint> way, const Footing& to,
                     SpeedField& field) {
  return QuickestShaper(field).shape(from, way, to);
}

}  // namespace underfoot
