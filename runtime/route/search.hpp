// The search for a way over the walkable leaves and the network of decks.
#pragma once

#include <vector>

#include "runtime/route/walkable.hpp"

namespace underfoot {

/// The centre of a leaf, or a node.
struct Place {
  LeafIndex leaf;
  NodeId node = kNoNode;  ///< If there is one, `leaf` means nothing.

  bool is_node() const { return node != kNoNode; }
  Point point(const RouteMap& map) const {
    return is_node() ? map.point(node) : map.space().centre(leaf);
  }
};

/// A route's first or last point, and the places that it has a straight way to.
struct Terminal {
  Point at;
  std::vector<Place> places;
};

/// How far a way out of water or fire may run, in metres.
inline constexpr double kLongestEscape = 250;

/// The places where the way turns, from one of the start's to one of the goal's; empty if there is
/// none. Over the leaves it is less than 5 % longer than the shortest in eight directions.
///
/// `escape`, if not null, has looser limits, which hold from the start until the way first reaches
/// a place that `ground` allows. That part counts tenfold, so that it is short.
std::vector<Place> search(Walkable& ground, Walkable* escape, const Terminal& start,
                          const Terminal& goal);

}  // namespace underfoot
