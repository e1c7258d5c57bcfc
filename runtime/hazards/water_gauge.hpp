// Measures how deep a flood's water would be, on the ground that the pages hold.
#pragma once

#include "format/hazard_tree.hpp"
#include "format/leaf_pages.hpp"
#include "runtime/hazards/flood.hpp"
#include "runtime/hazards/leaf_water.hpp"

namespace underfoot {

/// Of a plain leaf, which needs no page.
CornerDepths corner_depths(const HazardTree& tree, const FloodSource& flood, LeafIndex leaf);

/// A point, as a leaf and a place in it from 0 to 1.
struct LeafPlace {
  LeafIndex leaf;
  Point place;
};

/// Its calls throw what reading a page throws. Used by one thread at a time.
class WaterGauge {
 public:
  /// Both must outlive it.
  WaterGauge(const Database& database, const HazardTree& tree);

  /// Of a detailed leaf. Its nodes are as close as its ground needs, up to LeafWater's limit.
  LeafWater water_in(const FloodSource& flood, LeafIndex leaf);
  /// Of the point that the flood starts from.
  LeafPlace place_of_start(const FloodSource& flood) const;
  /// Negative if that point is above the water. Like all depths here, it leaves out earthworks.
  double depth_at_start(const FloodSource& flood);
  /// The same for any point, whether the flood reaches it or not. NaN where there is no ground.
  double depth_at(const FloodSource& flood, const LeafPlace& at);

  const HazardTree& tree() const { return tree_; }
  Point point_of(const LeafPlace& at) const;

 private:
  class Surface;

  CellRect cell_of(LeafIndex leaf) const;
  void block_narrow_things(const PagePart& part, const Surface& surface, LeafWater& water);

  const HazardTree& tree_;
  const LeafPages pages_;
  SurfaceReader reader_;
};

}  // namespace underfoot
