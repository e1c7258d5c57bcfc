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

}  // namespace underfoot
