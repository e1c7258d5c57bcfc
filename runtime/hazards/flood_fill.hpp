// Finds the ground that a flood covers: all that is under its water and joined to its source.
#pragma once

#include <unordered_map>
#include <vector>

#include "runtime/hazards/leaf_fill.hpp"
#include "runtime/hazards/water_gauge.hpp"

namespace underfoot {

/// Water spreads over the corners of leaves, 64 at a time, along the edges of *simple* leaves:
/// plain ones, and detailed ones that are wholly under it. Three cases are then taken a leaf at a
/// time:
///
/// - a plain leaf whose ground has a saddle, which may or may not join two opposite corners;
/// - a detailed leaf that is partly under water, which is *gauged* on a finer grid;
/// - a *lone* corner, which has an edge with no simple leaf beside it, as on a barrier.
///
/// Keeps its memory from one flood to the next.
class FloodFill {
 public:
  /// Both must outlive it.
  FloodFill(const Database& database, const HazardTree& tree);

  /// `held` has the leaves that barriers keep dry, and `wet` gets those that have any water, both
  /// in blocks. A flood with a point spreads from `starts`, which are under its water. Throws Error
  /// if a page is damaged.
  FloodShore fill(const FloodSource& flood, std::span<const LeafPlace> starts, const LeafSet& held,
                  LeafSet& wet);
  WaterGauge& gauge() { return gauge_; }

 private:
  /// How water comes to a leaf: over one of its four sides, or else in one of these ways.
  enum Entry : uint8_t { kByCorners = 4, kAtDeepest, kAtStart };
  struct Visit {
    LeafIndex leaf;
    uint8_t entry = kByCorners;
    LeafWater::Places places = 0;
    uint32_t start = 0;  ///< In `starts_`.
  };
  struct TileOfCorners;

  void sort_leaves(const LeafSet& held);
  void open_corners(uint32_t tile, TileOpening& out);
  bool find_lone_corners(uint32_t tile, const TileMasks& under, TileMasks& lone) const;
  void start();
  void settle();
  void note_changed_corners(uint32_t tile);
  void note_changed_leaf(LeafIndex leaf);
  void read_corners(uint32_t tile, TileOfCorners& reached, TileOfCorners& missed);
  void review(uint32_t tile);

  bool is_under(LeafIndex corner);
  bool is_reached(LeafIndex corner) const;
  void reach(LeafIndex corner);
  bool is_in(const LeafSet& rows, LeafIndex leaf) const;
  LeafWater water_in_simple(LeafIndex leaf) const;
  void visit_simple(const Visit& visit);
  void visit_gauged(const Visit& visit);
  void pass_on(LeafIndex leaf, const LeafWater& water, int side, LeafWater::Places gained);

  void store_divided_leaves();

  const HazardTree& tree_;
  const LeafGrid grid_, corner_grid_;
  WaterGauge gauge_;
  LeafFill fill_;

  const FloodSource* flood_ = nullptr;
  std::span<const LeafPlace> starts_;
  LeafSet* wet_ = nullptr;
  int32_t limit_ = 0;
  /// Of leaves, in rows. A leaf stops being gauged once all of its water is reached.
  LeafSet simple_, gauged_, wet_detailed_;
  LeafSet lone_, lone_reached_;  ///< Of corners under water, in rows.
  std::vector<Visit> visits_;
  std::vector<LeafIndex> lone_springs_, saddles_;
  std::vector<uint32_t> changed_tiles_;  ///< Of leaves, which need a review.
  std::vector<uint8_t> is_changed_;
  std::unordered_map<uint32_t, LeafWater> partly_reached_;  ///< By overlay_number().
  FloodShore shore_;
};

}  // namespace underfoot
