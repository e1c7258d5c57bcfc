// Where a flood starts whose point lies in a crater, or in a leaf that a berm holds dry.
#pragma once

#include <unordered_map>
#include <vector>

#include "runtime/hazards/earthworks.hpp"
#include "runtime/hazards/water_gauge.hpp"

namespace underfoot {

/// FloodFill knows only the unmoved ground, and keeps out of a berm's leaves. This follows the
/// water from the flood's point over the moved ground, in parts of a 16th of a leaf, until it comes
/// to ground that FloodFill can take over. It never enters a part that a berm's line touches.
class StartPool {
 public:
  /// The flood has a point. `held` has the leaves that barriers and berms keep dry, and `barred`
  /// those of the barriers alone. All must outlive it. Throws Error if a page is damaged.
  StartPool(WaterGauge& gauge, const Earthworks& earthworks, const FloodSource& flood,
            const LeafSet& held, const LeafSet& barred);

  /// Where FloodFill goes on. There are none if the pool is closed, or its point is dry.
  const std::vector<LeafPlace>& outlets() const { return outlets_; }
  /// Adds the pool to what FloodFill has found.
  void add_to(LeafSet& wet, FloodShore& shore) const;

 private:
  static constexpr uint32_t kSide = DividedLeaf::kSide;
  using Rows = std::array<uint16_t, kSide>;
  /// Counted in parts from the grid's south-west corner.
  using Part = LeafIndex;

  struct PoolLeaf {
    LeafIndex index;
    bool has_berm = false, has_low_ground = false, is_submerged = false;
    Rows walls{}, tried{};
    Rows wet{};  ///< The parts that the water has reached, and its shore around them.
  };

  void start();
  PoolLeaf* leaf_of(Part part);
  bool is_blocked(const PoolLeaf& leaf, Part part) const;
  void try_part(Part part);
  void add_shore(Part part);
  void spread_from(Part part);
  void cross_submerged(PoolLeaf& leaf);

  WaterGauge& gauge_;
  const LeafGrid grid_;
  const Earthworks& earthworks_;
  const FloodSource& flood_;
  const LeafSet &held_, &barred_;
  std::unordered_map<uint32_t, PoolLeaf> leaves_;  ///< By overlay_number().
  std::vector<Part> waiting_;
  std::vector<LeafPlace> outlets_;
};

}  // namespace underfoot
