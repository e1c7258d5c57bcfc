// Each corner takes the level of the nearest corner of a river. That is done first for the corners
// of all blocks, and then for every corner of the blocks near a river.
#include "format/river_spreading.hpp"

#include <algorithm>
#include <cmath>

#include "format/river_slopes.hpp"
#include "format/sparse_corners.hpp"

namespace underfoot {
namespace {

/// A block gets a record if a river's corner is no more than this many leaves from it.
constexpr uint32_t kRecordMargin = 3;
/// A river counts as this many metres further away for each metre that it lies above the ground.
/// So a stream on a hillside does not lend its level to the valley below.
constexpr double kDetourPerMetre = 20;
/// Ground at the rim that lies this many metres under its river's level drains off the terrain.
constexpr double kLeastSpill = 3;
/// Along x and y. On a diagonal it is still within the limit of limit_river_slopes().
constexpr double kEasedSlope = 0.26;
constexpr int kSmoothingRounds = 2;

using Rivers = std::vector<RiverProfile::Corner>;

struct SpreadCorner {
  enum Role : uint8_t { kUnused, kFree, kBorder, kRiver };

  int32_t level = 0, ground = kNoGround;
  uint32_t river = UINT32_MAX;  ///< The corner of the profile that is nearest so far.
  float cost = INFINITY;
  Role role = kUnused;
};

/// The corners of every `step`th leaf, or those of some blocks.
class NearestRivers {
 public:
  NearestRivers(const RiverGround& ground, const Rivers& rivers, uint32_t step, LeafIndex last)
      : corners(last),
        rivers_(rivers),
        step_(step),
        detour_(float(kDetourPerMetre * kLeafHeightUnit / ground.spacing)) {}

  void offer(LeafIndex at, SpreadCorner& corner, uint32_t river) const {
    if (river == corner.river || river == UINT32_MAX) return;
    const RiverProfile::Corner& from = rivers_[river];
    const auto x = float(int32_t(at.x * step_ - from.at.x)),
               y = float(int32_t(at.y * step_ - from.at.y));
    const int32_t above = from.level > corner.ground ? from.level - corner.ground : 0;
    const float cost = std::sqrt(x * x + y * y) + detour_ * float(above);
    if (cost >= corner.cost) return;
    corner.cost = cost, corner.river = river, corner.level = from.level;
  }

  /// Each corner is offered the rivers of its neighbours, in one sweep each way.
  void find_nearest() {
    const auto visit = [&](LeafIndex at, SpreadCorner& corner) {
      if (corner.role != SpreadCorner::kFree) return;
      for (int way = 0; way < 4; ++way) {
        if (const SpreadCorner* other = used(moved(at, way))) offer(at, corner, other->river);
      }
    };
    corners.for_each(visit);
    corners.for_each<true>(visit);
  }

  /// Only opposite neighbours count, so that a plane stays a plane at the rim too.
  void smooth() {
    for (const uint32_t colour : {0, 1}) {
      corners.for_each([&](LeafIndex at, SpreadCorner& corner) {
        if (corner.role != SpreadCorner::kFree || (at.x + at.y) % 2 != colour) return;
        int32_t sum = 0, count = 0;
        for (int way = 0; way < 2; ++way) {
          const SpreadCorner *ahead = used(moved(at, way)), *behind = used(moved(at, way ^ 2));
          if (ahead == nullptr || behind == nullptr) continue;
          sum += ahead->level + behind->level - 2 * corner.level, count += 2;
        }
        if (count > 0) corner.level += sum / count;
      });
    }
  }

  SparseCorners<SpreadCorner> corners;

 private:
  const SpreadCorner* used(LeafIndex at) {
    const SpreadCorner* corner = corners.find(at);
    return corner != nullptr && corner->role != SpreadCorner::kUnused ? corner : nullptr;
  }

  const Rivers& rivers_;
  uint32_t step_;
  float detour_;  ///< In leaves, for each unit of height.
};

class RiverSpreader {
 public:
  RiverSpreader(const RiverGround& ground, const RiverProfile& profile)
      : ground_(ground),
        profile_(profile),
        rivers_(profile.corners),
        last_{ground.grid.columns(), ground.grid.rows()},
        blocks_{RiverHeights::entry_columns(ground.grid) - 1,
                RiverHeights::entry_rows(ground.grid) - 1},
        coarse_(ground, rivers_, kLeafBlockSide, blocks_),
        fine_(ground, rivers_, 1, last_),
        is_near_river_(size_t{blocks_.x} * blocks_.y),
        table_(ground.grid) {}

  RiverHeightTable table() && {
    choose_blocks();
    spread_over_blocks();
    for_each_chosen([&](LeafIndex block) { add_corners(block); });
    for (uint32_t id = 0; id < profile_.corners.size(); ++id) {
      const RiverProfile::Corner& river = profile_.corners[id];
      fine_.corners.add(river.at) = {river.level, kNoGround, id, 0, SpreadCorner::kRiver};
    }
    fine_.find_nearest();
    for (const RiverProfile::Corner& floor : profile_.floors) {
      SpreadCorner* corner = fine_.corners.find(floor.at);
      if (corner == nullptr || corner->role != SpreadCorner::kFree) continue;
      corner->level = floor.level, corner->role = SpreadCorner::kRiver;
    }
    for (int round = 0; round < kSmoothingRounds; ++round) fine_.smooth();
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

  /// A valley with no river of its own would take the level of one far above it. Instead it gets
  /// that of the place where its water leaves the terrain.
  void add_spills() {
    coarse_.corners.for_each([&](LeafIndex at, SpreadCorner& corner) {
      if (corner.role == SpreadCorner::kUnused || corner.ground == kNoGround ||
          corner.level - corner.ground < kLeastSpill / kLeafHeightUnit) {
        return;
      }
      bool is_on_rim = false;
      for (int way = 0; way < 4; ++way) {
        const SpreadCorner* other = coarse_.corners.find(moved(at, way));
        const int32_t ground = other != nullptr ? other->ground : kNoGround;
        if (ground < corner.ground) return;
        is_on_rim |= ground == kNoGround;
      }
      if (!is_on_rim) return;
      rivers_.push_back({within_grid(corner_in(at, 0)), corner.ground});
      coarse_.offer(at, corner, rivers_.size() - 1);
    });
  }

  /// Where the ground of two rivers meets, the higher level gives way. limit_river_slopes() would
  /// do that too, but with a record for each block.
  void ease_steps() {
    const auto most = static_cast<int32_t>(
        std::min(kEasedSlope * kLeafBlockSide * ground_.spacing, kMaxHeight) / kLeafHeightUnit);
    const auto ease = [&](LeafIndex at, SpreadCorner& corner) {
      if (corner.role != SpreadCorner::kFree) return;
      int32_t level = corner.level;
      for (int way = 0; way < 4; ++way) {
        const SpreadCorner* other = coarse_.corners.find(moved(at, way));
        if (other == nullptr || other->level + most >= level || other->ground == kNoGround)
          continue;
        if (can_be_wet(std::min(other->ground, corner.ground), level)) level = other->level + most;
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
        coarse_.corners.add({x, y}) = {.ground = ground_.height(within_grid(corner_in({x, y}, 0))),
                                       .role = SpreadCorner::kFree};
      }
    }
    for (uint32_t river = 0; river < profile_.corners.size(); ++river)
      offer_to_block_corners(river);
    coarse_.find_nearest();
    add_spills();
    coarse_.find_nearest();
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
  Rivers rivers_;                  ///< The corners of the profile, and then the spills.
  const LeafIndex last_, blocks_;  ///< The grid's north-east corner, and how many blocks there are.
  NearestRivers coarse_, fine_;
  std::vector<uint8_t> is_near_river_;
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
  const RiverHeightTable spread = RiverSpreader(ground, profile).table();
  return {limit_river_slopes(ground, spread, most_records), std::move(floors)};
}

}  // namespace underfoot
