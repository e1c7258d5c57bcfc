// Where a vehicle may go, given its limits and the events so far. Every such rule is here.
#pragma once

#include <cstdint>

#include "format/surface_reader.hpp"
#include "runtime/route/route_map.hpp"
#include "shm/overlay.hpp"

namespace underfoot {

class Hazards;

enum class Hindrance { none, outside, barrier, earthwork, flood, fire, open_water, slope, step };

struct Limits {
  double max_slope_deg = 0, ford = 0;
  bool through_fire = false, through_barriers = false, through_open_water = false;
  bool through_earthworks = false;
};

/// One surface at one point.
struct Footing {
  Point at;
  double z = 0;
  uint8_t flags = 0;  ///< DeckNode's kDeck, kUnderground and kWater.

  bool is_ground() const { return (flags & (DeckNode::kDeck | DeckNode::kUnderground)) == 0; }
};

Footing footing_on(const StoredSurface& surface, Point at);

/// Good until the next event.
class Passage {
 public:
  Passage(const RouteMap& map, const Hazards& hazards, const Limits& limits);

  const RouteMap& map() const { return map_; }
  const Limits& limits() const { return limits_; }

  /// The leaves of a tile that have no hindrance anywhere in them.
  TileRows walkable(uint32_t tile) const;
  /// The same rule for one leaf of the grid.
  Hindrance in_leaf(LeafIndex leaf) const;
  /// Checks everything but the slope, which cannot be measured at one point.
  Hindrance at(const Footing& footing) const;
  bool allows(NodeId id) const;
  /// The node one step away, if it is allowed and the step cuts no corner; else kNoNode.
  NodeId step(NodeId from, Heading way) const {
    return map_.step(from, way, [this](NodeId id) { return allows(id); });
  }

  /// Whether a crater or a berm that counts reaches into the box.
  bool has_earthwork_in(const Box& box) const;

  /// Whether no flood reaches the tile.
  bool is_dry(uint32_t tile) const;
  /// The height of the water in a leaf; -infinity if it is dry.
  double water_in(LeafIndex leaf) const;
  /// The same at a point. It differs only where an earthwork is in the leaf.
  double water_at(Point at) const;
  /// The depth of water over the leaf's lowest ground; 0 or less if it is dry.
  double deepest_in(LeafIndex leaf) const;

 private:
  Hindrance at(LeafIndex leaf, double z, uint8_t flags, double water) const;
  double height_of(const FloodView& flood, LeafIndex leaf) const;
  void remove_deep_water(const FloodView& flood, uint32_t tile, TileMasks& open) const;

  const RouteMap& map_;
  const Hazards& hazards_;
  Limits limits_;
  int32_t too_steep_;  ///< In kLeafSlopeUnit.
  OverlayContent overlay_;
  LeafSetView barred_;
  LeafSet earthworks_;  ///< The leaves that a crater or a berm reaches into.
};

}  // namespace underfoot
