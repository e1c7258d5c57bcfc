#include "runtime/hazards/flooded_area.hpp"

#include <algorithm>
#include <bit>

#include "runtime/hazards/earthwork_water.hpp"

namespace underfoot {
namespace {

constexpr uint64_t kLeastSampledLeaves = 8192;
constexpr double kAreaError = 0.005;
/// The leaves with earthworks and water share this many points.
constexpr size_t kMovedGroundPoints = 16384;

double wet_share_in(const HazardTree& tree, const ActiveFlood& flood, LeafIndex leaf) {
  const FloodSource& source = *flood.source;
  // On a database of release 0.1.0, a flood with a level counts only the leaves that are wholly
  // under water, as that release did.
  if (tree.has_full_leaves() && !source.is_stage) {
    return tree.leaf(leaf).high < leaf_height_limit(source.height) ? 1 : 0;
  }
  const uint32_t number = overlay_number(tree.grid(), leaf);
  if (has_leaf(tree.detailed(tree.grid().tile_of(leaf)), leaf)) {
    const auto& shares = flood.shore->wet_shares;
    const auto found = std::ranges::lower_bound(shares, std::pair(number, 0.0F));
    return found != shares.end() && found->first == number ? found->second : 1;
  }
  const CornerDepths depths = corner_depths(tree, source, leaf);
  if (std::ranges::min(depths) > 0) return 1;
  const std::vector<DividedLeaf>& divided = flood.shore->divided;
  const auto found = std::ranges::lower_bound(divided, number, {}, &DividedLeaf::number);
  return LeafWater(depths).wet_share(
      found != divided.end() && found->number == number ? *found : DividedLeaf{});
}

LeafIndex leaf_of_bit(const LeafGrid& grid, uint32_t tile, uint32_t block, uint32_t bit) {
  const LeafIndex first = first_leaf_of(grid, tile);
  return {first.x + block % 8 * kLeafBlockSide + bit % kLeafBlockSide,
          first.y + block / 8 * kLeafBlockSide + bit / kLeafBlockSide};
}

/// The leaves that any flood has wet, but for those that are `left_out`.
class WetLeaves {
 public:
  WetLeaves(const HazardTree& tree, std::span<const ActiveFlood> floods, const LeafSet& left_out)
      : tree_(tree), floods_(floods), left_out_(left_out), counts_(tree.grid().tiles()) {
    for (uint32_t tile = 0; tile < counts_.size(); ++tile) {
      counts_[tile] = count_leaves(masks_of(tile).data());
      count_ += counts_[tile];
    }
  }

  uint64_t count() const { return count_; }

  struct Sample {
    double count = 0, sum = 0, squares = 0;
  };

  /// Measures one leaf of each `stride`, at a place that varies so that no pattern can fool it.
  Sample sampled(uint64_t stride) const {
    Sample sample;
    uint64_t run = 0, wanted = 0, passed = 0;
    for (uint32_t tile = 0; tile < counts_.size(); passed += counts_[tile++]) {
      if (wanted >= passed + counts_[tile]) continue;
      const TileMasks masks = masks_of(tile);
      uint64_t at = passed;
      for (uint32_t block = 0; wanted < passed + counts_[tile]; ++block) {
        const uint64_t end = at + std::popcount(masks[block]);
        for (uint64_t left = masks[block]; wanted < end; left &= left - 1) {
          if (at++ < wanted) continue;
          const double share = share_of(tile, block, std::countr_zero(left));
          sample = {sample.count + 1, sample.sum + share, sample.squares + share * share};
          ++run;
          wanted = run * stride + (run * 0x9E3779B97F4A7C15 >> 32) % stride;
        }
        at = end;
      }
    }
    return sample;
  }

 private:
  TileMasks masks_of(uint32_t tile) const {
    TileMasks masks = floods_[0].wet->masks(tile);
    for (const ActiveFlood& flood : floods_.subspan(1)) add_leaves(flood.wet->masks(tile), masks);
    remove_leaves(left_out_, tile, masks);
    return masks;
  }

  double share_of(uint32_t tile, uint32_t block, uint32_t bit) const {
    const LeafIndex leaf = leaf_of_bit(tree_.grid(), tile, block, bit);
    double share = 0;
    for (const ActiveFlood& flood : floods_) {
      if (flood.wet->view().holds(tile, leaf))
        share = std::max(share, wet_share_in(tree_, flood, leaf));
    }
    return share;
  }

  const HazardTree& tree_;
  std::span<const ActiveFlood> floods_;
  const LeafSet& left_out_;
  std::vector<uint32_t> counts_;
  uint64_t count_ = 0;
};

double area_of_wet_leaves(const WetLeaves& leaves) {
  for (uint64_t stride = leaves.count() / kLeastSampledLeaves; stride > 1; stride /= 4) {
    const auto [count, sum, squares] = leaves.sampled(stride);
    const double variance_of_sum = squares - sum * sum / count;
    if (variance_of_sum < kAreaError * kAreaError * sum * sum) {
      return sum / count * static_cast<double>(leaves.count());
    }
  }
  return leaves.sampled(1).sum;
}

/// Those of `moved` that are wet, or have a berm's line and may take water from a leaf nearby.
std::vector<LeafIndex> moved_leaves_near_water(const LeafSpace& space, const ActiveHazards& state,
                                               const LeafSet& moved) {
  const LeafGrid& grid = space.grid();
  const auto is_wet = [&](LeafIndex leaf) {
    return grid.holds(leaf) && std::ranges::any_of(state.flood_views, [&](const FloodView& flood) {
             return flood.wet.holds(grid.tile_of(leaf), leaf);
           });
  };
  std::vector<LeafIndex> leaves;
  for (const uint32_t tile : moved.used_tiles()) {
    for (uint32_t block = 0; block < kBlocksPerTile; ++block) {
      for (uint64_t left = moved.masks(tile)[block]; left != 0; left &= left - 1) {
        const LeafIndex leaf = leaf_of_bit(grid, tile, block, std::countr_zero(left));
        if (is_wet(leaf)) leaves.push_back(leaf);
      }
    }
  }
  for (const auto& [leaf, crest] : state.earthworks->berm_leaves(grid)) {
    bool is_near = false;
    for (uint32_t k = 0; k < 25 && !is_near; ++k) {
      is_near = is_wet({leaf.x + k % 5 - 2, leaf.y + k / 5 - 2});
    }
    if (is_near && moved.has(grid, leaf)) leaves.push_back(leaf);
  }
  std::ranges::sort(leaves, {}, leaf_order);
  leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
  return leaves;
}

double area_on_moved_ground(WaterGauge& gauge, const LeafSpace& space, const ActiveHazards& state,
                            std::span<const LeafIndex> leaves) {
  if (leaves.empty()) return 0;
  // Steps of 2^32 over the plastic number and over its square spread points evenly in a square.
  constexpr uint32_t kStepEast = 3242174889, kStepNorth = 2447445414;
  size_t wet = 0;
  for (uint32_t k = 0; k < kMovedGroundPoints; ++k) {
    const LeafPlace place{leaves[k * leaves.size() / kMovedGroundPoints],
                          {(k + 1) * kStepEast * 0x1p-32, (k + 1) * kStepNorth * 0x1p-32}};
    const Point at = gauge.point_of(place);
    const double rise = state.earthworks->table().displacement_at(at).z;
    for (size_t flood = 0; flood < state.floods.size(); ++flood) {
      if (gauge.depth_at(*state.floods[flood].source, place) > rise &&
          flood_reaches(state.flood_views[flood], *state.earthworks, space, at)) {
        ++wet;
        break;
      }
    }
  }
  return static_cast<double>(wet * leaves.size()) / kMovedGroundPoints;
}

}  // namespace

double measure_flooded_area(WaterGauge& gauge, const LeafSpace& space, const ActiveHazards& state) {
  if (state.floods.empty()) return 0;
  const LeafSet moved = state.earthworks ? state.earthworks->leaves(space) : LeafSet{};
  const double unmoved = area_of_wet_leaves(WetLeaves(gauge.tree(), state.floods, moved));
  if (!state.earthworks) return unmoved;
  return unmoved +
         area_on_moved_ground(gauge, space, state, moved_leaves_near_water(space, state, moved));
}

}  // namespace underfoot
