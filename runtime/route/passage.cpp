#include "runtime/route/passage.hpp"

#include "format/hazard_tree.hpp"
#include "runtime/hazards/earthwork_water.hpp"
#include "runtime/hazards/hazards.hpp"
#include "underfoot/underfoot.h"

namespace underfoot {
namespace {

void remove(const LeafSetView& set, uint32_t tile, TileMasks& open) {
  const uint32_t word = set.word_of(tile);
  if (word == LeafSetView::kNone) return;
  if (word == LeafSetView::kAll) return open.fill(0);
  for (uint32_t block = 0; block < kBlocksPerTile; ++block) open[block] &= ~set.masks[word][block];
}

}  // namespace

Footing footing_on(const StoredSurface& surface, Point at) {
  Footing footing{at, surface.z};
  if ((surface.cell & cell::kDeck) != 0) footing.flags |= DeckNode::kDeck;
  if ((surface.cell & cell::kUnderground) != 0) footing.flags |= DeckNode::kUnderground;
  if ((surface.cell & cell::kMaterialMask) == UF_MATERIAL_WATER) footing.flags |= DeckNode::kWater;
  return footing;
}

Passage::Passage(const RouteMap& map, const Hazards& hazards, const Limits& limits)
    : map_(map),
      hazards_(hazards),
      limits_(limits),
      too_steep_(int32_t(
          std::min<double>(std::floor(limits.max_slope_deg / kLeafSlopeUnit) + 1, kUprightSlope))),
      overlay_(hazards.overlay()),
      barred_(limits.through_barriers ? LeafSetView{} : hazards.barred()) {
  if (limits.through_fire) overlay_.burned = {};
  if (limits.through_earthworks) overlay_.earthworks = nullptr;
  if (overlay_.earthworks != nullptr) earthworks_ = hazards.earthworks()->leaves(map.space());
}

void Passage::remove_deep_water(const FloodView& flood, uint32_t tile, TileMasks& open) const {
  const uint32_t word = flood.wet.word_of(tile);
  if (word == LeafSetView::kNone) return;
  const HazardTree& tree = map_.tree();
  const int32_t limit = leaf_height_limit(flood.height - limits_.ford);
  const LeafField field = flood.is_stage ? LeafField::low_above_river : LeafField::low;
  tree.prefetch(field, limit, {tile, tile});
  TileMasks deep;
  tree.below(field, limit, tile, deep);
  for (uint32_t block = 0; block < kBlocksPerTile; ++block) {
    if (word != LeafSetView::kAll) deep[block] &= flood.wet.masks[word][block];
    open[block] &= ~deep[block];
  }
}

TileRows Passage::walkable(uint32_t tile) const {
  TileMasks open;
  map_.tree().prefetch(LeafField::slope, too_steep_, {tile, tile});
  map_.tree().below(LeafField::slope, too_steep_, tile, open);
  remove(overlay_.burned, tile, open);
  remove(barred_, tile, open);
  remove(earthworks_.view(), tile, open);
  for (const FloodView& flood : overlay_.floods) remove_deep_water(flood, tile, open);
  TileRows rows = swap_blocks_and_rows(open);
  if (const RouteMap::Marks* marks = map_.marks(tile)) {
    for (uint32_t y = 0; y < kLeafTileSide; ++y) {
      rows[y] &= ~(marks->closed[y] | (limits_.through_open_water ? 0 : marks->open_water[y]));
    }
  }
  return rows;
}

bool Passage::is_dry(uint32_t tile) const {
  return std::ranges::all_of(overlay_.floods, [tile](const FloodView& flood) {
    return flood.wet.word_of(tile) == LeafSetView::kNone;
  });
}

double Passage::height_of(const FloodView& flood, LeafIndex leaf) const {
  return flood.height +
         (flood.is_stage ? map_.tree().leaf(leaf).river_height * kLeafHeightUnit : 0);
}

double Passage::water_in(LeafIndex leaf) const {
  const uint32_t tile = map_.space().grid().tile_of(leaf);
  double water = -INFINITY;
  for (const FloodView& flood : overlay_.floods) {
    if (flood.wet.holds(tile, leaf)) water = std::max(water, height_of(flood, leaf));
  }
  return water;
}

double Passage::water_at(Point at) const {
  const LeafSpace& space = map_.space();
  const LeafIndex leaf = space.leaf_at(at);
  if (!earthworks_.has(space.grid(), leaf)) return water_in(leaf);
  double water = -INFINITY;
  for (const FloodView& flood : overlay_.floods) {
    if (flood_reaches(flood, *hazards_.earthworks(), space, at)) {
      water = std::max(water, height_of(flood, leaf));
    }
  }
  return water;
}

bool Passage::has_earthwork_in(const Box& box) const {
  return overlay_.earthworks != nullptr && hazards_.earthworks()->reaches_into(box);
}

double Passage::deepest_in(LeafIndex leaf) const {
  return water_in(leaf) - map_.tree().value(LeafField::low, leaf) * kLeafHeightUnit;
}

Hindrance Passage::at(LeafIndex leaf, double z, uint8_t flags, double water) const {
  if ((flags & DeckNode::kUnderground) != 0) return Hindrance::none;
  const uint32_t tile = map_.space().grid().tile_of(leaf);
  const bool on_deck = (flags & DeckNode::kDeck) != 0;
  if (barred_.holds(tile, leaf) && (!on_deck || hazards_.barrier_crest(leaf) >= z)) {
    return Hindrance::barrier;
  }
  if (water - z > limits_.ford) return Hindrance::flood;
  if (on_deck) return Hindrance::none;
  if (overlay_.burned.holds(tile, leaf)) return Hindrance::fire;
  const bool afloat = (flags & DeckNode::kWater) != 0 && !limits_.through_open_water &&
                      map_.is_marked(&RouteMap::Marks::open_water, leaf);
  return afloat ? Hindrance::open_water : Hindrance::none;
}

Hindrance Passage::at(const Footing& footing) const {
  const bool has_moved = overlay_.earthworks != nullptr && footing.is_ground() &&
                         overlay_.earthworks->displacement_at(footing.at).moves;
  return has_moved
             ? Hindrance::earthwork
             : at(map_.space().leaf_at(footing.at), footing.z, footing.flags, water_at(footing.at));
}

Hindrance Passage::in_leaf(LeafIndex index) const {
  const Leaf leaf = map_.tree().leaf(index);
  if ((leaf.flags & Leaf::kGround) == 0) return Hindrance::outside;
  if (earthworks_.has(map_.space().grid(), index)) return Hindrance::earthwork;
  const Hindrance at_lowest =
      at(index, leaf.low * kLeafHeightUnit, DeckNode::kWater, water_in(index));
  if (at_lowest != Hindrance::none) return at_lowest;
  if (leaf.slope >= too_steep_)
    return leaf.slope >= kUprightSlope ? Hindrance::step : Hindrance::slope;
  return map_.is_marked(&RouteMap::Marks::closed, index) ? Hindrance::step : Hindrance::none;
}

bool Passage::allows(NodeId id) const {
  const DeckNode& node = map_.node(id);
  if (node.slope >= too_steep_) return false;
  // Every leaf that the node's square touches is checked, so that a route cannot slip through a
  // forbidden leaf between two nodes.
  const Point p = map_.point(id);
  constexpr double kHalf = kDeckSpacing / 2;
  const LeafIndex low = map_.space().leaf_at({p.x - kHalf, p.y - kHalf});
  const LeafIndex high = map_.space().leaf_at({p.x + kHalf, p.y + kHalf});
  for (uint32_t y = low.y; y <= high.y; ++y) {
    for (uint32_t x = low.x; x <= high.x; ++x) {
      if (at({x, y}, node.z * kLeafHeightUnit, node.flags, water_in({x, y})) != Hindrance::none)
        return false;
      if (node.is_ground() && earthworks_.has(map_.space().grid(), {x, y})) return false;
    }
  }
  return true;
}

}  // namespace underfoot
