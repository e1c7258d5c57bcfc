#include "runtime/hazards/earthwork_water.hpp"

#include <algorithm>

namespace underfoot {
namespace {

/// The rule of water_at() in runtime/query/overlay_query.cpp, which reads the published overlay.
bool has_wet_part_at(const FloodView& flood, const LeafSpace& space, Point at) {
  const LeafGrid& grid = space.grid();
  const Point place = space.in_leaves(at);
  if (place.x < 0 || place.y < 0 || place.x > grid.columns() || place.y > grid.rows()) return false;
  const LeafIndex leaf = space.leaf_at(at);
  if (!flood.wet.holds(grid.tile_of(leaf), leaf)) return false;
  const uint32_t number = overlay_number(grid, leaf);
  const auto found = std::ranges::lower_bound(flood.divided, number, {}, &DividedLeaf::number);
  if (found == flood.divided.end() || found->number != number) return true;
  const auto part_at = [](double share) {
    return std::min(static_cast<uint32_t>(share * DividedLeaf::kSide), DividedLeaf::kSide - 1);
  };
  return !found->is_dry(part_at(place.x - leaf.x), part_at(place.y - leaf.y));
}

}  // namespace

bool flood_reaches(const FloodView& flood, const Earthworks& earthworks, const LeafSpace& space,
                   Point at) {
  if (has_wet_part_at(flood, space, at)) return true;
  const Point centre = space.centre(space.leaf_at(at));
  const Box leaf = Box{centre.x, centre.y, centre.x, centre.y}.grown(space.spacing() * 0.5001);
  Point offset;
  double least = INFINITY;
  earthworks.table().for_each_part_in(leaf, [&](const EarthworkPart& part) {
    if (!part.is_berm() || LineSpan{0, 1}.within(leaf, part.from, part.run()).empty()) return;
    if (const Point own = part.offset_of(at); dot(own, own) < least) {
      offset = own, least = dot(own, own);
    }
  });
  if (least == INFINITY || least < EarthworkPart::kPoint) return false;
  // Look just beyond the leaf, away from the nearest berm, and a leaf to each side of that point.
  const double clear = leaf.width() * (std::abs(offset.x) + std::abs(offset.y)) / least;
  const Point across = at + offset * std::max(clear - 1, 0.0);
  const Point along = left_of(offset) * (leaf.width() / std::sqrt(least));
  return std::ranges::any_of(std::array{across, across + along, across - along}, [&](Point beside) {
    return has_wet_part_at(flood, space, beside) && !earthworks.has_berm_between(at, beside);
  });
}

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
  // How far the lowest of a leaf's unmoved ground is above the water.
  const auto freeboard = [&](LeafIndex index) {
    const Leaf leaf = tree.leaf(index);
    return (leaf.flags & Leaf::kGround) != 0 ? leaf.low * kLeafHeightUnit - flood.water_over(leaf)
                                             : INFINITY;
  };
  std::vector<LeafIndex> reached;
  for (const auto& [leaf, depth] : dug) {
    if (wet.has(grid, leaf) && !held.has(grid, leaf) && freeboard(leaf) < depth)
      reached.push_back(leaf);
  }
  const auto order_of = [](const CraterLeaf& one) { return leaf_order(one.leaf); };
  while (!reached.empty()) {
    const auto [x, y] = reached.back();
    reached.pop_back();
    for (const LeafIndex next : {LeafIndex{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
      const auto found = std::ranges::lower_bound(dug, leaf_order(next), {}, order_of);
      if (found == dug.end() || found->leaf != next || wet.has(grid, next) || held.has(grid, next))
        continue;
      // A dry leaf with ground under the water lies behind a bank, which is not breached.
      if (const double above = freeboard(next); above < 0 || above >= found->depth) continue;
      wet.add(grid, next);
      reached.push_back(next);
    }
  }
}

}  // namespace underfoot
