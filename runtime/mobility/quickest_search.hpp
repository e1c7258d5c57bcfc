// The search for the quickest way over a speed field and the network of decks.
#pragma once

#include <vector>

#include "runtime/mobility/speed_field.hpp"

namespace underfoot {

/// A search gives up before it keeps track of more squares than this, at 12 bytes each.
inline constexpr uint64_t kMaxSearchedSquares = 100'000'000;

/// A square, by its south-west part, or a node.
struct Waypoint {
  static constexpr uint32_t kNode = UINT32_MAX;

  uint32_t x = 0, y = 0;

  static Waypoint of(const Square& square) { return {square.x, square.y}; }
  static Waypoint of(NodeId id) { return {id, kNode}; }
  /// kNoNode for a square.
  NodeId node() const { return y == kNode ? x : kNoNode; }
  Point point(SpeedField& field) const {
    return y == kNode ? field.map().point(x) : field.centre(field.square(x, y));
  }
  Rating rating(SpeedField& field) const {
    return y == kNode ? field.node_rating(x) : field.square(x, y).rating;
  }
  bool operator==(const Waypoint&) const = default;
};

enum class NoGo {
  forbidden,
  costly,  ///< The way crosses as little of it as it can, which shows what is in the way.
};

/// The waypoints from `start` to `goal`, each a neighbour of the last in one of eight directions;
/// empty if there is no way. Throws Error.
std::vector<Waypoint> search_quickest(SpeedField& field, Waypoint start, Waypoint goal, NoGo no_go);

}  // namespace underfoot
