#include "runtime/hazards/flooded_area.hpp"

#include <algorithm>
#include <bit>

#include "runtime/hazards/water_gauge.hpp"

namespace underfoot {
namespace {

constexpr uint64_t kLeastSampledLeaves = 8192;
constexpr double kAreaError = 0.005;

double wet_share_in(const HazardTree& tree, const ActiveFlood& flood, LeafIndex leaf) {
  const FloodSource& source = *flood.source;
  // A level that an earlier release recorded with its database keeps the area that it had then.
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
  return LeafWater(depths).wet_share(found != divided.end() && found->number == number
                                         ? *found
                                         : DividedLeaf{});
}

/// The leaves that any flood has wet.
class WetLeaves {
 public:
  WetLeaves(const HazardTree& tree, std::span<const ActiveFlood> floods)
      : tree_(tree), floods_(floods), counts_(tree.grid().tiles()) {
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
    return masks;
  }

  double share_of(uint32_t tile, uint32_t block, uint32_t bit) const {
    const LeafIndex first = first_leaf_of(tree_.grid(), tile);
    const LeafIndex leaf{first.x + block % 8 * kLeafBlockSide + bit % kLeafBlockSide,
                         first.y + block / 8 * kLeafBlockSide + bit / kLeafBlockSide};
    double share = 0;
    for (const ActiveFlood& flood : floods_) {
      if (flood.wet->view().holds(tile, leaf))
        share = std::max(share, wet_share_in(tree_, flood, leaf));
    }
    return share;
  }

  const HazardTree& tree_;
  std::span<const ActiveFlood> floods_;
  std::vector<uint32_t> counts_;
  uint64_t count_ = 0;
};

}  // namespace

double measure_flooded_area(const HazardTree& tree, std::span<const ActiveFlood> floods) {
  if (floods.empty()) return 0;
  const WetLeaves leaves(tree, floods);
  for (uint64_t stride = leaves.count() / kLeastSampledLeaves; stride > 1; stride /= 4) {
    const auto [count, sum, squares] = leaves.sampled(stride);
    const double variance_of_sum = squares - sum * sum / count;
    if (variance_of_sum < kAreaError * kAreaError * sum * sum) {
      return sum / count * static_cast<double>(leaves.count());
    }
  }
  return leaves.sampled(1).sum;
}

}  // namespace underfoot
