// Measures how deep a flood's water would be, on the ground that the pages hold.
#pragma once

#include "format/hazard_tree.hpp"
#include "format/leaf_pages.hpp"
#include "runtime/hazards/flood.hpp"
#include "runtime/hazards/leaf_water.hpp"

namespace underfoot {

/// Of a plain leaf, which needs no page.
CornerDepths corner_depths(const HazardTree& tree, const FloodSource& flood, LeafIndex leaf);

/// Its calls throw what reading a page throws. Used by one thread at a time.
class WaterGauge {
 public:
  /// Both must outlive it.
  WaterGauge(const Database& database, const HazardTree& tree);

  /// Of a detailed leaf. Its nodes are as close as its ground needs, up to LeafWater's limit.
  LeafWater water_in(const FloodSource& flood, LeafIndex leaf);
  /// Where the point that the flood starts from lies in its leaf, from 0 to 1.
  Point place_of_start(const FloodSource& flood) const;
  /// Negative if that point is above the water.
  double depth_at_start(const FloodSource& flood);

 private:
  class Surface;

  CellRect cell_of(LeafIndex leaf) const;
  void block_narrow_things(const PagePart& part, const Surface& surface, LeafWater& water);

  const HazardTree& tree_;
  const LeafPages pages_;
  SurfaceReader reader_;
};

}  // namespace underfoot
