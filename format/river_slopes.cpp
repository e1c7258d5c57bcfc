#include "format/river_slopes.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <unordered_map>

namespace underfoot {
namespace {

constexpr double kSteepestLevel = 0.39;
/// A level that must be lowered goes to this gradient. The margin keeps neighbours from lowering
/// each other by ever smaller steps.
constexpr double kLoweredLevel = 0.37;
/// The corners of one leaf lie in at most this many blocks.
constexpr size_t kMostChangedAtOnce = 4;

class SlopeLimiter {
 public:
  SlopeLimiter(const RiverGround& ground, const RiverHeightTable& levels, uint64_t most_records)
      : ground_(ground),
        levels_(levels),
        columns_(RiverHeights::entry_columns(ground.grid) - 1),
        rows_(RiverHeights::entry_rows(ground.grid) - 1),
        most_changed_(most_records >= uint64_t{columns_} * rows_ ? UINT64_MAX
                                                                 : most_records - levels.records()),
        steepest_(kSteepestLevel * ground.spacing / kLeafHeightUnit),
        lowered_(kLoweredLevel * ground.spacing / kLeafHeightUnit) {}

  RiverHeightTable table() && {
    for_each_block([&](LeafIndex block) { find_steep_leaves(block); });
    for (; !waiting_.empty() && changed_.size() + kMostChangedAtOnce <= most_changed_;
         waiting_.pop_front()) {
      limit(waiting_.front());
    }
    RiverHeightTable out(ground_.grid);
    for (uint32_t y = 0; y <= rows_; ++y) {
      for (uint32_t x = 0; x <= columns_; ++x) {
        const auto found = x < columns_ ? changed_.find(y * columns_ + x) : changed_.end();
        out.set_corner(x, y, found != changed_.end() ? found->second[0] : levels_.corner(x, y));
      }
    }
    // Queries are quicker if every block has a record, which costs little once most have one.
    const bool records_all =
        most_changed_ == UINT64_MAX && 2 * levels_.records() > columns_ * rows_;
    for_each_block([&](LeafIndex block) {
      const auto found = changed_.find(block.y * columns_ + block.x);
      if (found == changed_.end() && !records_all && !levels_.has_record(block.x, block.y)) return;
      const BlockHeights levels =
          found != changed_.end() ? found->second : levels_.block(block.x, block.y);
      records_all ? out.add_record(block.x, block.y, levels)
                  : out.set_block(block.x, block.y, levels);
    });
    return out;
  }

 private:
  template <class Visit>
  void for_each_block(Visit&& visit) const {
    for (uint32_t y = 0; y < rows_; ++y) {
      for (uint32_t x = 0; x < columns_; ++x) visit(LeafIndex{x, y});
    }
  }

  static LeafCorners corners_in(const BlockHeights& block, LeafIndex leaf) {
    const int32_t* first =
        &block[leaf.y % kLeafBlockSide * RiverRecord::kSide + leaf.x % kLeafBlockSide];
    return {first[0], first[1], first[RiverRecord::kSide], first[RiverRecord::kSide + 1]};
  }

  /// A bilinear surface is steepest at a corner.
  static bool is_steeper(const LeafCorners& at, double most) {
    const double x = std::max(std::abs(at[1] - at[0]), std::abs(at[3] - at[2]));
    const double y = std::max(std::abs(at[2] - at[0]), std::abs(at[3] - at[1]));
    return x * x + y * y > most * most;
  }

  void find_steep_leaves(LeafIndex block) {
    const auto [x, y] = block;
    if (!levels_.has_record(x, y) &&
        !is_steeper({levels_.corner(x, y), levels_.corner(x + 1, y), levels_.corner(x, y + 1),
                     levels_.corner(x + 1, y + 1)},
                    lowered_ * kLeafBlockSide)) {
      return;
    }
    const BlockHeights levels = levels_.block(x, y);
    const LeafIndex first{x * kLeafBlockSide, y * kLeafBlockSide};
    bool has_water = false;
    for (uint32_t k = 0; k < levels.size() && !has_water; ++k) {
      has_water = can_be_wet(
          ground_.height({first.x + k % RiverRecord::kSide, first.y + k / RiverRecord::kSide}),
          levels[k]);
    }
    for (uint32_t k = 0; k < kLeavesPerBlock && has_water; ++k) {
      const LeafIndex leaf{first.x + k % kLeafBlockSide, first.y + k / kLeafBlockSide};
      if (needs_lowering(leaf, corners_in(levels, leaf))) waiting_.push_back(leaf);
    }
  }

  bool needs_lowering(LeafIndex leaf, const LeafCorners& levels) const {
    if (!is_steeper(levels, steepest_) || !ground_.grid.holds(leaf)) return false;
    for (uint32_t k = 0; k < 4; ++k) {
      if (can_be_wet(ground_.height(corner_of(leaf, k)), levels[k])) return true;
    }
    return false;
  }

  /// Caps the leaf's corners at the greatest level that leaves it gentle enough.
  void limit(LeafIndex leaf) {
    if (!ground_.grid.holds(leaf)) return;
    const auto found = changed_.find(leaf.y / kLeafBlockSide * columns_ + leaf.x / kLeafBlockSide);
    const LeafCorners levels =
        found != changed_.end() ? corners_in(found->second, leaf) : levels_.at(leaf);
    if (!needs_lowering(leaf, levels)) return;
    const auto capped = [&](int32_t cap) {
      return LeafCorners{std::min(levels[0], cap), std::min(levels[1], cap),
                         std::min(levels[2], cap), std::min(levels[3], cap)};
    };
    auto [fits, too_high] = std::ranges::minmax(levels);
    while (fits + 1 < too_high) {
      const int32_t cap = fits + (too_high - fits) / 2;
      (is_steeper(capped(cap), lowered_) ? too_high : fits) = cap;
    }
    // On a ridge it is enough to lower the high side until the leaf stays dry. That spares the
    // river on that side.
    LeafCorners dry{};
    bool is_ridge = true;
    for (uint32_t k = 0; k < 4; ++k) {
      dry[k] = highest_dry_level(ground_.height(corner_of(leaf, k)));
      is_ridge &= std::min(levels[k], fits) <= dry[k];
    }
    for (uint32_t k = 0; k < 4; ++k) {
      const int32_t cap = is_ridge ? dry[k] : fits;
      if (levels[k] > cap) lower(corner_of(leaf, k), cap);
    }
  }

  /// Every block that has the corner gets the new level.
  void lower(LeafIndex corner, int32_t level) {
    for (uint32_t k = 0; k < 4; ++k) {
      const LeafIndex leaf = corner_of({corner.x - 1, corner.y - 1}, k);
      const uint32_t x = leaf.x / kLeafBlockSide, y = leaf.y / kLeafBlockSide;
      if (x >= columns_ || y >= rows_) continue;
      const auto [block, is_new] = changed_.try_emplace(y * columns_ + x);
      if (is_new) block->second = levels_.block(x, y);
      block->second[(corner.y - y * kLeafBlockSide) * RiverRecord::kSide + corner.x -
                    x * kLeafBlockSide] = level;
      waiting_.push_back(leaf);
    }
  }

  const RiverGround& ground_;
  const RiverHeightTable& levels_;
  const uint32_t columns_, rows_;  ///< Of blocks.
  const uint64_t most_changed_;
  const double steepest_, lowered_;  ///< Across one leaf.
  std::unordered_map<uint32_t, BlockHeights> changed_;
  std::deque<LeafIndex> waiting_;
};

}  // namespace

RiverHeightTable limit_river_slopes(const RiverGround& ground, const RiverHeightTable& levels,
                                    uint64_t most_records) {
  return SlopeLimiter(ground, levels, most_records).table();
}

}  // namespace underfoot
