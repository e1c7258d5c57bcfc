#include "format/spread_grid.hpp"

#include <queue>
#include <utility>

namespace underfoot {
namespace {

/// A river counts as this many metres further away for each metre that it lies above the ground.
/// So a stream on a hillside does not lend its level to the valley below.
constexpr double kDetourPerMetre = 20;
/// In metres. A floodplain lies no further under its river. Lower ground is another valley.
constexpr double kDeepestPlain = 2.5;
/// Ground with a gentler gradient than this is a plain.
constexpr double kPlainSlope = 0.0125;
/// Water runs beside a river for some way before it joins it. A river that falls by no more than
/// this gradient on that way has one level across its valley.
constexpr double kGentleRiver = 0.003;
/// That gradient grows by this much for each time that the way is as long as the river is far. Only
/// on a floodplain does water stay so close to a river for so long.
constexpr double kSteeperBeside = 0.001;
/// On a hillside, water takes any way down that has this share of the steepest one's slope.
constexpr float kLeastDescent = 0.77F;
/// In metres. A hollow that comes no closer to its reach does not lie behind that reach's bank.
constexpr double kFurthestBank = 100;
/// A level falls away from its reach by no more than this gradient. Otherwise limit_river_slopes()
/// would drain a stream that has hardly any valley.
constexpr double kSteepestBank = 0.2;

float leaves_between(LeafIndex a, LeafIndex b) {
  const auto x = float(int32_t(a.x - b.x)), y = float(int32_t(a.y - b.y));
  return std::sqrt(x * x + y * y);
}

bool is_in_hollow(const SpreadCorner& corner) {
  return corner.role == SpreadCorner::kFree && corner.drainage == SpreadCorner::kDrained &&
         corner.ground < corner.filled;
}

}  // namespace

/// Gives the lowest corner first, and of equals the one that has waited longest. None may come
/// lower than the last that was taken. So only one thin band of heights needs to be in order at a
/// time.
class SpreadGrid::RisingQueue {
 public:
  explicit RisingQueue(int32_t lowest) : lowest_(lowest) {}

  void push(LeafIndex at, int32_t height) {
    const auto above = static_cast<uint32_t>(height - lowest_);
    const Entry entry{uint64_t{above} << 32 | pushed_++, at};
    const uint32_t band = std::min(above / kBandHeight, kLastBand);
    if (band < next_band_) return sorted_.push(entry);
    if (band >= bands_.size()) bands_.resize(band + 1);
    bands_[band].push_back(entry);
  }

  /// Calls expect(corner) a little before take(corner), which may push more.
  template <class Expect, class Take>
  void take_all(Expect&& expect, Take&& take) {
    while (next_band_ < bands_.size()) {
      for (const Entry& entry : std::exchange(bands_[next_band_++], {})) {
        expect(entry.at), sorted_.push(entry);
      }
      while (!sorted_.empty()) {
        const LeafIndex at = sorted_.top().at;
        sorted_.pop();
        take(at);
      }
    }
  }

 private:
  static constexpr uint32_t kBandHeight = 16, kLastBand = 1 << 18;
  struct Entry {
    uint64_t rank;
    LeafIndex at;
    bool operator<(const Entry& other) const { return rank > other.rank; }
  };

  int32_t lowest_;
  uint32_t pushed_ = 0, next_band_ = 0;
  std::vector<std::vector<Entry>> bands_;
  std::priority_queue<Entry> sorted_;
};

SpreadGrid::SpreadGrid(const RiverGround& ground, std::span<const RiverProfile::Corner> rivers,
                       uint32_t step, LeafIndex last)
    : corners(last),
      ground_(ground),
      rivers_(rivers),
      step_(step),
      last_leaf_{ground.grid.columns(), ground.grid.rows()},
      plain_fall_(float(kPlainSlope * step * ground.spacing / kLeafHeightUnit)),
      detour_(float(kDetourPerMetre * kLeafHeightUnit / ground.spacing)) {}

inline SpreadCorner* SpreadGrid::used(LeafIndex at) {
  SpreadCorner* corner = corners.find(at);
  return corner != nullptr && corner->role != SpreadCorner::kUnused ? corner : nullptr;
}

inline LeafIndex SpreadGrid::leaf_of(LeafIndex at) const {
  return {std::min(at.x * step_, last_leaf_.x), std::min(at.y * step_, last_leaf_.y)};
}

void SpreadGrid::offer(LeafIndex at, SpreadCorner& corner, uint32_t river) const {
  if (river == corner.river || river == UINT32_MAX) return;
  const RiverProfile::Corner& from = rivers_[river];
  const int32_t above = from.level > corner.ground ? from.level - corner.ground : 0;
  const float cost = leaves_between(leaf_of(at), from.at) + detour_ * float(above);
  if (cost >= corner.cost) return;
  corner.cost = cost, corner.river = river, corner.level = from.level;
}

void SpreadGrid::find_nearest() {
  const auto visit = [&](LeafIndex at, SpreadCorner& corner) {
    if (corner.role != SpreadCorner::kFree) return;
    for (int way = 0; way < 4; ++way) {
      if (const SpreadCorner* other = used(moved(at, way))) offer(at, corner, other->river);
    }
  };
  corners.for_each(visit);
  corners.for_each<true>(visit);
}

void SpreadGrid::add_outlet(SpreadCorner& corner, RiverProfile::Corner drain) {
  corner.drain = drain, corner.drainage = SpreadCorner::kOutlet;
  corner.filled = std::max(corner.ground, drain.level);
}

inline bool SpreadGrid::is_low_on_rim(LeafIndex at, const SpreadCorner& corner) {
  bool is_on_rim = false;
  for (int way = 0; way < 4; ++way) {
    const SpreadCorner* other = used(moved(at, way));
    const int32_t ground = other != nullptr ? other->ground : kNoGround;
    if (ground < corner.ground) return false;
    is_on_rim |= ground == kNoGround;
  }
  return is_on_rim;
}

/// A priority flood climbs from the outlets, so each corner has its turn after those that it drains
/// to, and a hollow after its sill.
void SpreadGrid::follow_drainage() {
  std::vector<RiverProfile::Corner> outlets;
  corners.for_each([&](LeafIndex at, SpreadCorner& corner) {
    if (corner.ground == kNoGround) return;
    if (corner.role != SpreadCorner::kFree) {
      add_outlet(corner, {leaf_of(at), corner.level});
    } else if (corner.drainage == SpreadCorner::kUnseen && corner.river != UINT32_MAX &&
               is_low_on_rim(at, corner)) {
      corner.spills = corner.level - corner.ground > in_leaf_units(kDeepestPlain);
      add_outlet(corner, corner.spills ? RiverProfile::Corner{leaf_of(at), corner.ground}
                                       : rivers_[corner.river]);
    }
    if (corner.drainage == SpreadCorner::kOutlet) outlets.push_back({at, corner.filled});
  });
  if (outlets.empty()) return;
  RisingQueue waiting(std::ranges::min(outlets, {}, &RiverProfile::Corner::level).level);
  for (const auto& [at, height] : outlets) waiting.push(at, height);
  // Corners of like height lie far apart, so they are seldom in the cache.
  const auto prefetch = [&](LeafIndex at) {
    for (int way = 0; way < 4; ++way) __builtin_prefetch(corners.find(moved(at, way)));
  };
  waiting.take_all(prefetch, [&](LeafIndex at) { drain(at, *corners.find(at), waiting); });
  corners.for_each([&](LeafIndex at, const SpreadCorner& corner) {
    if (is_in_hollow(corner) && corner.level - corner.ground > in_leaf_units(kDeepestPlain) &&
        corner.filled - corner.level > in_leaf_units(kDeepestPlain)) {
      settle_hollow(at);
    }
  });
}

/// Of the reaches that its ways down lead to, the corner drains to the nearest.
void SpreadGrid::drain(LeafIndex at, SpreadCorner& corner, RisingQueue& waiting) {
  constexpr float kDiagonal = 0.70710678F;
  std::array<std::pair<float, const SpreadCorner*>, 8> below;
  size_t count = 0;
  float steepest = 0;
  for (int way = 0; way < 8; ++way) {
    const LeafIndex next = way < 4 ? moved(at, way) : moved(moved(at, way - 4), (way + 1) % 4);
    SpreadCorner* other = corners.find(next);
    if (other == nullptr || other->ground == kNoGround) continue;
    if (other->drainage == SpreadCorner::kUnseen) {
      other->drainage = SpreadCorner::kWaiting;
      other->filled = std::max(other->ground, corner.filled);
      waiting.push(next, other->filled);
    } else if (other->drainage == SpreadCorner::kDrained) {
      const float slope = float(corner.filled - other->filled) * (way < 4 ? 1 : kDiagonal);
      below[count++] = {slope, other};
      steepest = std::max(steepest, slope);
    }
  }
  if (std::exchange(corner.drainage, SpreadCorner::kDrained) != SpreadCorner::kOutlet) {
    const float least = steepest > plain_fall_ ? kLeastDescent * steepest : 0;
    float nearest = INFINITY;
    for (const auto& [slope, other] : std::span(below).first(count)) {
      if (slope < least) continue;
      const float distance = leaves_between(leaf_of(at), other->drain.at);
      if (distance >= nearest) continue;
      nearest = distance, corner.drain = other->drain, corner.spills = other->spills;
    }
  }
  if (corner.role == SpreadCorner::kFree) corner.level = level_of(at, corner);
}

/// That of the reach that it drains to, raised towards that of the nearest on a floodplain.
int32_t SpreadGrid::level_of(LeafIndex at, const SpreadCorner& corner) const {
  const int32_t drained = corner.drain.level;
  if (corner.river == UINT32_MAX) return drained;
  const RiverProfile::Corner& nearest = rivers_[corner.river];
  const int32_t most = corner.ground + in_leaf_units(kDeepestPlain);
  if (nearest.level <= drained || (corner.spills && nearest.level > most)) return drained;
  const auto fall = [&](double gradient, float leaves) {
    return in_leaf_units(gradient * ground_.spacing * leaves);
  };
  const float away = leaves_between(leaf_of(at), nearest.at);
  const float along = leaves_between(nearest.at, corner.drain.at);
  // Each of these rules gives the nearest level where it holds, and less as it fails by more.
  const int32_t allowed = fall(kGentleRiver + kSteeperBeside * along / (1 + away), along);
  const int32_t as_valley = nearest.level - 2 * (nearest.level - drained - allowed);
  const int32_t descent = fall(kPlainSlope, leaves_between(leaf_of(at), corner.drain.at));
  const int32_t as_plain = nearest.level - 2 * (corner.filled - drained - descent);
  const int32_t as_bank = corner.spills ? drained : nearest.level - fall(kSteepestBank, away);
  const int32_t level = std::max({as_valley, as_plain, as_bank});
  return std::max(drained, std::min({level, nearest.level, most}));
}

/// A deep hollow behind high ground is a basin of its own, with one level that its floor gives.
void SpreadGrid::settle_hollow(LeafIndex first) {
  std::vector<LeafIndex> hollow{first};
  used(first)->drainage = SpreadCorner::kSettled;
  int32_t floor = kNoGround;
  float nearest = INFINITY;
  for (size_t next = 0; next < hollow.size(); ++next) {
    const LeafIndex at = hollow[next];
    floor = std::min(floor, used(at)->ground);
    nearest = std::min(nearest, leaves_between(leaf_of(at), used(at)->drain.at));
    for (int way = 0; way < 4; ++way) {
      SpreadCorner* other = used(moved(at, way));
      if (other == nullptr || !is_in_hollow(*other)) continue;
      other->drainage = SpreadCorner::kSettled;
      hollow.push_back(moved(at, way));
    }
  }
  if (nearest * ground_.spacing <= kFurthestBank) return;
  for (const LeafIndex at : hollow) {
    used(at)->level = std::min(used(at)->level, floor + in_leaf_units(kDeepestPlain));
  }
}

void SpreadGrid::find_lakes() {
  corners.for_each([&](LeafIndex at, SpreadCorner& corner) {
    if (corner.level != corner.ground) return;
    int level_ways = 0;
    for (int way = 0; way < 4; ++way) {
      const SpreadCorner* other = used(moved(at, way));
      level_ways += other != nullptr && other->ground == corner.ground ? 1 : 0;
    }
    if (level_ways < 2) return;
    has_lakes_ = true;
    corner.held = std::max(corner.held, corner.level);
    for (int way = 0; way < 4; ++way) {
      SpreadCorner* other = used(moved(at, way));
      if (other == nullptr || other->ground < corner.ground) continue;
      other->held = std::max(other->held, corner.level);
    }
  });
  if (!has_lakes_) return;
  const int32_t fall = in_leaf_units(kEasedSlope * step_ * ground_.spacing);
  const auto fall_away = [&](LeafIndex at, SpreadCorner& corner) {
    for (int way = 0; way < 4 && corner.role != SpreadCorner::kUnused; ++way) {
      const SpreadCorner* other = used(moved(at, way));
      if (other != nullptr) corner.held = std::max(corner.held, other->held - fall);
    }
  };
  corners.for_each(fall_away);
  corners.for_each<true>(fall_away);
}

/// Only opposite neighbours count, so that a plane stays a plane at the rim too.
void SpreadGrid::smooth() {
  for (const uint32_t colour : {0, 1}) {
    corners.for_each([&](LeafIndex at, SpreadCorner& corner) {
      if (corner.role != SpreadCorner::kFree || (at.x + at.y) % 2 != colour) return;
      int32_t sum = 0, count = 0;
      for (int way = 0; way < 2; ++way) {
        const SpreadCorner *ahead = used(moved(at, way)), *behind = used(moved(at, way ^ 2));
        if (ahead == nullptr || behind == nullptr) continue;
        sum += ahead->level + behind->level - 2 * corner.level, count += 2;
      }
      if (count == 0) return;
      // A high level must not spread out over the foot of a cliff.
      const int32_t most =
          std::min(corner.ground, in_leaf_units(kMaxHeight)) + in_leaf_units(kDeepestPlain);
      corner.level = std::min(corner.level + sum / count, std::max(corner.level, most));
    });
  }
}

void SpreadGrid::hold_lakes() {
  if (!has_lakes_) return;
  corners.for_each([](LeafIndex, SpreadCorner& corner) {
    if (corner.role != SpreadCorner::kBorder) corner.level = std::max(corner.level, corner.held);
  });
}

}  // namespace underfoot
