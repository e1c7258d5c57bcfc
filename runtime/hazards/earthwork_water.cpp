#include "runtime/hazards/earthwork_water.hpp"

#include <algorithm>

namespace underfoot {

void add_holding_berms(const HazardTree& tree, const Earthworks& earthworks,
                       const FloodSource& flood, LeafSet& held) {
  for (const auto& [leaf, crest] : earthworks.berm_leaves(tree.grid())) {
    if (flood.water_over(tree.leaf(leaf)) <= crest) held.add(tree.grid(), leaf);
  }
}

void add_wet_craters(const HazardTree& tree, const Earthworks& earthworks, const FloodSource& flood,
                     const LeafSet& held, LeafSet& wet) {
  const LeafGrid& grid = tree.grid();
  const std::vector<CraterLeaf>& dug = earthworks.crater_leaves(grid);
  const auto has = [&](const LeafSet& set, LeafIndex leaf) {
    return set.view().holds(grid.tile_of(leaf), leaf);
  };
  // How far the lowest of a leaf's unmoved ground is above the water.
  const auto freeboard = [&](LeafIndex index) {
    const Leaf leaf = tree.leaf(index);
    return (leaf.flags & Leaf::kGround) != 0 ? leaf.low * kLeafHeightUnit - flood.water_over(leaf)
                                             : INFINITY;
  };
  std::vector<LeafIndex> reached;
  for (const auto& [leaf, depth] : dug) {
    if (has(wet, leaf) && freeboard(leaf) < depth) reached.push_back(leaf);
  }
  const auto order_of = [](const CraterLeaf& one) { return leaf_order(one.leaf); };
  while (!reached.empty()) {
    const auto [x, y] = reached.back();
    reached.pop_back();
    for (const LeafIndex next : {LeafIndex{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
      const auto found = std::ranges::lower_bound(dug, leaf_order(next), {}, order_of);
      if (found == dug.end() || found->leaf != next || has(wet, next) || has(held, next)) continue;
      // A dry leaf with ground under the water lies behind a bank, which is not breached.
      if (const double above = freeboard(next); above < 0 || above >= found->depth) continue;
      wet.add(grid, next);
      reached.push_back(next);
    }
  }
}

}  // namespace underfoot
