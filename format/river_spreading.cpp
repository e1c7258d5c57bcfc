// Spreads the rivers' levels first over the corners of all blocks, and then over every corner of
// the blocks near a river.
#include "format/river_spreading.hpp"

#include <algorithm>

#include "format/river_slopes.hpp"
#include "format/spread_grid.hpp"

namespace underfoot {
namespace {

/// A block gets a record if a river's corner is no more than this many leaves from it.
constexpr uint32_t kRecordMargin = 3;
/// In metres. A dam is higher than this. A DEM of whole metres has such steps along every river.
constexpr double kLeastDam = 1;
constexpr int kSmoothingRounds = 3;

class RiverSpreader {
 public:
  RiverSpreader(const RiverGround& ground, const RiverProfile& profile, uint64_t most_records)
      : ground_(ground),
        profile_(profile),
        last_{ground.grid.columns(), ground.grid.rows()},
        blocks_{RiverHeights::entry_columns(ground.grid) - 1,
                RiverHeights::entry_rows(ground.grid) - 1},
        coarse_(ground, profile.corners, kLeafBlockSide, blocks_),
        fine_(ground, profile.corners, 1, last_),
        is_near_river_(size_t{blocks_.x} * blocks_.y),
        has_room_(most_records >= is_near_river_.size()),
        table_(ground.grid) {}

  RiverHeightTable table() && {
    choose_blocks();
    spread_over_blocks();
    for_each_chosen([&](LeafIndex block) { add_corners(block); });
    for (uint32_t id = 0; id < profile_.corners.size(); ++id) {
      const RiverProfile::Corner& river = profile_.corners[id];
      SpreadCorner& corner = fine_.corners.add(river.at);
      corner.level = river.level, corner.river = id, corner.role = SpreadCorner::kRiver;
    }
    fine_.find_nearest();
    for (const RiverProfile::Corner& floor : profile_.floors) {
      SpreadCorner* corner = fine_.corners.find(floor.at);
      if (corner == nullptr || corner->role != SpreadCorner::kFree) continue;
      corner->level = floor.level, corner->role = SpreadCorner::kRiver;
    }
    fine_.follow_drainage();
    fine_.find_lakes();
    for (int round = 0; round < kSmoothingRounds; ++round) fine_.smooth();
    fine_.hold_lakes();
    fine_.corners.for_each([&](LeafIndex at, const SpreadCorner& corner) {
      if (corner.role == SpreadCorner::kUnused || (at.x | at.y) % kLeafBlockSide != 0) return;
      table_.set_corner(at.x / kLeafBlockSide, at.y / kLeafBlockSide, corner.level);
    });
    for_each_chosen([&](LeafIndex block) { store(block); });
    return std::move(table_);
  }

 private:
  static LeafIndex corner_in(LeafIndex block, uint32_t k) {
    return {block.x * kLeafBlockSide + k % RiverRecord::kSide,
            block.y * kLeafBlockSide + k / RiverRecord::kSide};
  }
  LeafIndex within_grid(LeafIndex at) const {
    return {std::min(at.x, last_.x), std::min(at.y, last_.y)};
  }

  void offer_to_block_corners(uint32_t river) {
    const LeafIndex at = profile_.corners[river].at;
    for (uint32_t k = 0; k < 4; ++k) {
      const LeafIndex corner{at.x / kLeafBlockSide + k % 2, at.y / kLeafBlockSide + k / 2};
      coarse_.offer(corner, coarse_.corners.add(corner), river);
    }
  }

  /// A river runs between the corners of blocks, so the corner next to it stands for it.
  void add_block_outlet(const RiverProfile::Corner& river) {
    const LeafIndex at{(river.at.x + kLeafBlockSide / 2) / kLeafBlockSide,
                       (river.at.y + kLeafBlockSide / 2) / kLeafBlockSide};
    SpreadCorner& corner = coarse_.corners.add(at);
    if (corner.drainage != SpreadCorner::kUnseen || corner.ground == kNoGround) return;
    SpreadGrid::add_outlet(corner, profile_.corners[corner.river]);
  }

  /// Where the ground of two rivers meets, the higher level gives way. limit_river_slopes() would
  /// do that too, but with a record for each block.
  void ease_steps() {
    const auto most = in_leaf_units(kEasedSlope * kLeafBlockSide * ground_.spacing);
    const auto ease = [&](LeafIndex at, SpreadCorner& corner) {
      if (corner.role != SpreadCorner::kFree) return;
      int32_t level = corner.level;
      for (int way = 0; way < 4; ++way) {
        const SpreadCorner* other = coarse_.corners.find(moved(at, way));
        if (other == nullptr || other->level + most >= level || other->ground == kNoGround)
          continue;
        const int32_t dry = highest_dry_level(std::min(other->ground, corner.ground));
        level = std::min(level, std::max(other->level + most, dry));
      }
      if (level == corner.level) return;
      bool is_by_river = false;
      for_blocks_around(within_grid(corner_in(at, 0)), 0,
                        [&](uint8_t is_near) { is_by_river |= is_near != 0; });
      if (!is_by_river) corner.level = level;
    };
    coarse_.corners.for_each(ease);
    coarse_.corners.for_each<true>(ease);
  }

  void spread_over_blocks() {
    for (uint32_t y = 0; y <= blocks_.y; ++y) {
      for (uint32_t x = 0; x <= blocks_.x; ++x) {
        // The last row and column may lie a whole block beyond the grid.
        const LeafIndex at = corner_in({x, y}, 0);
        const bool is_beyond = at.x >= last_.x + kLeafBlockSide || at.y >= last_.y + kLeafBlockSide;
        coarse_.corners.add({x, y}) = {
            .ground = is_beyond ? kNoGround : ground_.height(within_grid(at)),
            .role = SpreadCorner::kFree};
      }
    }
    for (uint32_t river = 0; river < profile_.corners.size(); ++river)
      offer_to_block_corners(river);
    coarse_.find_nearest();
    for (const RiverProfile::Corner& river : profile_.corners) add_block_outlet(river);
    for (const RiverProfile::Corner& floor : profile_.floors) add_block_outlet(floor);
    coarse_.follow_drainage();
    coarse_.find_lakes();
    if (has_room_) choose_dams();
    coarse_.hold_lakes();
    ease_steps();
    coarse_.corners.for_each([&](LeafIndex at, const SpreadCorner& corner) {
      if (corner.role != SpreadCorner::kUnused) table_.set_corner(at.x, at.y, corner.level);
    });
  }

  /// The first and last block that hold a corner within `margin` of this one, along one axis.
  static std::pair<uint32_t, uint32_t> blocks_around(uint32_t at, uint32_t margin, uint32_t count) {
    return {(at - std::min(at, margin + 1)) / kLeafBlockSide,
            std::min((at + margin) / kLeafBlockSide, count - 1)};
  }
  template <class Visit>
  void for_blocks_around(LeafIndex at, uint32_t margin, Visit&& visit) {
    const auto [west, east] = blocks_around(at.x, margin, blocks_.x);
    const auto [south, north] = blocks_around(at.y, margin, blocks_.y);
    for (uint32_t y = south; y <= north; ++y) {
      for (uint32_t x = west; x <= east; ++x) visit(is_near_river_[size_t{y} * blocks_.x + x]);
    }
  }

  void choose_blocks() {
    for (const RiverProfile::Corner& river : profile_.corners) {
      for_blocks_around(river.at, kRecordMargin, [](uint8_t& is_near) { is_near = 1; });
    }
    // limit_river_slopes() gives all blocks a record once most have one.
    const size_t all = is_near_river_.size();
    if (has_room_ && 2 * size_t(std::ranges::count(is_near_river_, 1)) > all) {
      std::ranges::fill(is_near_river_, 1);
    }
  }

  /// The corners of blocks are too far apart to show where a lake ends at a dam.
  void choose_dams() {
    coarse_.corners.for_each([&](LeafIndex at, const SpreadCorner& corner) {
      if (corner.held <= corner.level + in_leaf_units(kLeastDam)) return;
      for_blocks_around(within_grid(corner_in(at, 0)), 2 * kLeafBlockSide,
                        [](uint8_t& is_near) { is_near = 1; });
    });
  }

  template <class Visit>
  void for_each_chosen(Visit&& visit) {
    for (uint32_t k = 0; k < is_near_river_.size(); ++k) {
      if (is_near_river_[k] != 0) visit(LeafIndex{k % blocks_.x, k / blocks_.x});
    }
  }

  /// A corner that the block shares with one that has no record keeps that block's level.
  void add_corners(LeafIndex block) {
    const BlockHeights levels = table_.block(block.x, block.y);
    std::array<uint32_t, 4> rivers{};
    for (uint32_t k = 0; k < 4; ++k) {
      rivers[k] = coarse_.corners.add({block.x + k % 2, block.y + k / 2}).river;
    }
    for (uint32_t k = 0; k < levels.size(); ++k) {
      const LeafIndex at = corner_in(block, k);
      if (at != within_grid(at)) continue;
      SpreadCorner& corner = fine_.corners.add(at);
      if (corner.role != SpreadCorner::kUnused) continue;
      corner = {.ground = ground_.height(at), .role = SpreadCorner::kFree};
      for (const uint32_t river : rivers) fine_.offer(at, corner, river);
      for_blocks_around(at, 0, [&](uint8_t is_near) {
        if (is_near == 0) corner.level = levels[k], corner.role = SpreadCorner::kBorder;
      });
    }
  }

  void store(LeafIndex block) {
    BlockHeights levels;
    for (uint32_t k = 0; k < levels.size(); ++k) {
      levels[k] = fine_.corners.find(within_grid(corner_in(block, k)))->level;
    }
    table_.set_block(block.x, block.y, levels);
  }

  const RiverGround& ground_;
  const RiverProfile& profile_;
  const LeafIndex last_, blocks_;  ///< The grid's north-east corner, and how many blocks there are.
  SpreadGrid coarse_, fine_;
  std::vector<uint8_t> is_near_river_;
  const bool has_room_;  ///< For a record of every block.
  RiverHeightTable table_;
};

}  // namespace

FittedRivers fit_rivers(const RiverGround& ground, std::span<const RiverLeaf> leaves,
                        uint64_t most_records) {
  if (leaves.empty()) return {};
  const RiverProfile profile = fit_river_profile(ground, leaves);
  std::vector<LeafIndex> floors(profile.floors.size());
  std::ranges::transform(profile.floors, floors.begin(), &RiverProfile::Corner::at);
  std::ranges::sort(floors, {}, [](LeafIndex leaf) { return std::pair(leaf.y, leaf.x); });
  floors.erase(std::unique(floors.begin(), floors.end()), floors.end());
  const RiverHeightTable spread = RiverSpreader(ground, profile, most_records).table();
  return {limit_river_slopes(ground, spread, most_records), std::move(floors)};
}

}  // namespace underfoot
