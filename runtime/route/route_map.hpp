// What routes know of a terrain whatever its events: the decks as a graph, and the leaves that are
// never walkable.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "format/deck_network.hpp"
#include "runtime/hazards/leaf_geometry.hpp"
#include "runtime/route/leaf_rows.hpp"
#include "runtime/route/route.hpp"

namespace underfoot {

class HazardTree;

/// A place in the list of the network's nodes.
using NodeId = uint32_t;
inline constexpr NodeId kNoNode = UINT32_MAX;

class RouteMap {
 public:
  /// The tree must outlive it.
  RouteMap(const TerrainDescription& terrain, const HazardTree& tree, DeckNetwork network);

  const HazardTree& tree() const { return tree_; }
  const LeafSpace& space() const { return space_; }

  const DeckNode& node(NodeId id) const { return nodes_[id]; }
  Point point(NodeId id) const {
    return deck_sample_point(lattice_, 2.0 * nodes_[id].i, 2.0 * nodes_[id].j);
  }
  /// Along an axis, on the same surface; kNoNode if there is none.
  NodeId beside(NodeId id, Heading way) const {
    return links_[id][way.x != 0 ? 1 - way.x : 2 - way.y];
  }
  /// The node one step away, if `allows` takes it and the step cuts no corner; else kNoNode.
  template <class Allows>
  NodeId step(NodeId from, Heading way, Allows&& allows) const;
  /// Whether such steps lead along the straight line between two nodes. For each it calls
  /// visit(node, share of the line, metres off the line), and gives up if that returns false.
  template <class Allows, class Visit>
  bool walk(NodeId from, NodeId to, Allows&& allows, Visit&& visit) const;
  bool has_nodes() const { return !nodes_.empty(); }
  /// The nodes of every layer within `metres` of a point on each axis.
  std::vector<NodeId> nodes_near(Point p, double metres) const;

  struct GroundNode {
    uint32_t leaf;  ///< Its leaf_number().
    NodeId id;
  };
  std::span<const GroundNode> ground_nodes(LeafIndex leaf) const;

  struct Marks {
    TileRows closed{};      ///< See DeckNetwork::closed_leaves.
    TileRows open_water{};  ///< Part of a body of water that is at least three leaves wide.
    TileRows with_nodes{};  ///< On the ground.
  };
  /// Null if none of the tile's leaves has a mark.
  const Marks* marks(uint32_t tile) const {
    return mark_of_tile_[tile] == 0 ? nullptr : &marks_[mark_of_tile_[tile] - 1];
  }
  bool is_marked(TileRows Marks::*kind, LeafIndex leaf) const;
  bool has_open_water() const { return has_open_water_; }

 private:
  Marks& marks_to_change(uint32_t tile);
  void mark(TileRows Marks::*kind, uint32_t leaf_number);
  void link_nodes();
  void find_open_water();

  Lattice lattice_;
  const HazardTree& tree_;
  LeafSpace space_;
  std::vector<DeckNode> nodes_;
  std::vector<std::array<NodeId, 4>> links_;  ///< East, north, west, south.
  std::vector<GroundNode> ground_nodes_;      ///< By leaf.
  std::vector<uint32_t> mark_of_tile_;        ///< From 1.
  std::vector<Marks> marks_;
  bool has_open_water_ = false;
};

template <class Allows>
NodeId RouteMap::step(NodeId from, Heading way, Allows&& allows) const {
  const auto along_axis = [&](NodeId id, Heading axis) {
    const NodeId next = beside(id, axis);
    return next != kNoNode && allows(next) ? next : kNoNode;
  };
  if (way.x == 0 || way.y == 0) return along_axis(from, way);
  const Heading across{way.x, 0}, up{0, way.y};
  const NodeId by_x = along_axis(from, across), by_y = along_axis(from, up);
  if (by_x == kNoNode || by_y == kNoNode) return kNoNode;
  const NodeId next = along_axis(by_x, up);
  return next == beside(by_y, across) ? next : kNoNode;
}

template <class Allows, class Visit>
bool RouteMap::walk(NodeId from, NodeId to, Allows&& allows, Visit&& visit) const {
  const DeckNode &first = node(from), &last = node(to);
  const int steps = std::max(std::abs(last.i - first.i), std::abs(last.j - first.j));
  NodeId at = from;
  for (int count = 1; count <= steps; ++count) {
    const double share = static_cast<double>(count) / steps;
    const Point line{std::lerp(first.i, last.i, share), std::lerp(first.j, last.j, share)};
    const Point nearest{std::round(line.x), std::round(line.y)};
    at = step(at, {int8_t(nearest.x - node(at).i), int8_t(nearest.y - node(at).j)}, allows);
    if (at == kNoNode || !visit(at, share, distance_between(line, nearest) * kDeckSpacing)) {
      return false;
    }
  }
  return at == to;
}

}  // namespace underfoot
