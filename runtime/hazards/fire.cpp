#include "runtime/hazards/fire.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>
#include <utility>

namespace underfoot {
namespace {

void find_fuel(const HazardTree& tree, int32_t least_vegetation, uint32_t tile, TileMasks& rows) {
  TileMasks fuel;
  tree.below(LeafField::vegetation, least_vegetation, tile, fuel);
  const TileMasks &ground = tree.ground(tile), &rivers = tree.rivers(tile),
                  &waters = tree.waters(tile);
  for (uint32_t at = 0; at < kBlocksPerTile; ++at) {
    fuel[at] = ground[at] & ~(fuel[at] | rivers[at] | waters[at]);
  }
  swap_blocks_and_rows(fuel.data(), rows.data());
}

LeafFill::Opener opener_of(const LeafSet& rows) {
  return [&rows](uint32_t tile, TileOpening& out) {
    out.cover = rows.cover(tile);
    if (out.cover == TileCover::some) out.open = rows.masks(tile);
  };
}

}  // namespace

void FireSpread::open_to_fire(int32_t least_vegetation, const Firebreaks& breaks, uint32_t tile,
                              TileOpening& out) {
  const HazardNode node = tree_.tile_node(tile);
  if (node.most_vegetation < least_vegetation) return;
  const auto is_clear = [&](const LeafSet* set) { return set->cover(tile) == TileCover::none; };
  if (node.least_vegetation >= least_vegetation && (node.all & Leaf::kGround) != 0 &&
      (node.any & (Leaf::kRiver | Leaf::kWater)) == 0 &&
      std::ranges::all_of(breaks.sets, is_clear)) {
    out.cover = TileCover::all;
    return;
  }
  if (has_fuel_[tile] == 0) {
    find_fuel(tree_, least_vegetation, tile, fuel_[tile]);
    tree_.prefetch(LeafField::vegetation, least_vegetation, out.upcoming);
    has_fuel_[tile] = 1;
  }
  for (size_t row = 0; row < kLeafTileSide; row += 8)
    __builtin_prefetch(&fuel_[out.upcoming[1]][row]);
  out.cover = TileCover::some;
  out.open = fuel_[tile];
  for (const LeafSet* set : breaks.sets) {
    if (is_clear(set)) continue;
    const TileMasks rows = swap_blocks_and_rows(set->masks(tile));
    for (uint32_t y = 0; y < kLeafTileSide; ++y) out.open[y] &= ~rows[y];
  }
}

const LeafSet& FireSpread::burn(const Fire& fire, const Firebreaks& breaks) {
  if (std::exchange(fuel_vegetation_, fire.least_vegetation) != fire.least_vegetation) {
    has_fuel_.assign(tree_.grid().tiles(), 0);
  }
  const auto fuel = [&](uint32_t tile, TileOpening& out) {
    open_to_fire(fire.least_vegetation, breaks, tile, out);
  };
  if (fire.circle && !fire.fraction) {
    spread(fire.leaf, fuel, fire.circle, within_radius_);
    return within_radius_;
  }

  const ReachKey key{fire.leaf, fire.least_vegetation, breaks.version};
  if (reach_key_ != key) {
    reach_key_.reset();
    spread(fire.leaf, fuel, {}, reach_);
    reach_key_ = key;
  }
  const LeafSet* burned = &reach_;
  if (fire.fraction) {
    const uint64_t share = std::llround(*fire.fraction * static_cast<double>(reach_.count()));
    const uint64_t leaves = *fire.fraction > 0 ? std::max<uint64_t>(share, 1) : 0;
    if (leaves < reach_.count()) {
      burn_nearest(fire.leaf, leaves);
      burned = &nearest_;
    }
  }
  if (!fire.circle) return *burned;
  spread(fire.leaf, opener_of(*burned), fire.circle, within_radius_);
  return within_radius_;
}

void FireSpread::spread(LeafIndex from, LeafFill::Opener fuel,
                        const std::optional<LeafCircle>& circle, LeafSet& out) {
  fill_.begin(std::move(fuel), false, circle);
  fill_.seed(from);
  fill_.run();
  out.clear(tree_.grid().tiles());
  for (const uint32_t tile : fill_.tiles()) fill_.store(tile, out);
}

/// Burns exactly `leaves` connected leaves, in an order that every host must share:
/// 1. The fire fills a circle about the centre of `from`, whose radius grows by a leaf at a time.
/// 2. The first widening that would burn too much adds several connected pieces. Most are bits of
///    the rim; a large one is ground behind an obstacle that the fire has just got round.
/// 3. A piece's entry is the nearest of its leaves that border the burn. Of equally near leaves the
///    southern comes first, then the western. Pieces burn whole, in the order of their entries.
/// 4. The first piece that is too large burns in part, by these same rules, from its entry.
void FireSpread::burn_nearest(LeafIndex from, uint64_t leaves) {
  nearest_.clear(tree_.grid().tiles());
  std::vector<LeafCircle> circles;
  const auto unburned = [&](uint32_t tile, TileOpening& out) { open_unburned(circles, tile, out); };
  while (leaves > 0) {
    fill_.begin(unburned, true, LeafCircle::about(from, 0));
    const LeafCircle next = LeafCircle::about(from, fill_widest_circle(from, leaves) + 1);
    std::vector<LeafIndex> entries = fill_.entries(next);
    std::ranges::sort(entries, {}, [&](LeafIndex entry) {
      return std::tuple(next.squared_distance(entry), entry.y, entry.x);
    });
    leaves -= keep_fill();

    circles.push_back(next);
    fill_.begin(unburned, true);
    for (const LeafIndex entry : entries) {
      fill_.mark();
      fill_.seed(entry);
      if (fill_.run(leaves)) continue;
      fill_.go_back_to_mark();
      from = entry;
      break;
    }
    leaves -= keep_fill();
  }
}

/// Widens the fill to the greatest radius at which it has at most `leaves`, and returns that
/// radius. An unbounded fill must have more than `leaves`, or the search would not end.
int64_t FireSpread::fill_widest_circle(LeafIndex from, uint64_t leaves) {
  fill_.seed(from);
  fill_.run();
  int64_t fits = 0, too_wide = INT64_MAX;
  // The root of the count grows nearly in step with the radius, so the last two trials predict the
  // next. Where that fails, as round an obstacle, the steps double and the range is then halved.
  constexpr int kPredictedTrials = 5;
  const double wanted = std::sqrt(static_cast<double>(leaves));
  double last_radius = 0, last_root = 0, growth = std::sqrt(std::numbers::pi);
  for (int trial = 0; fits + 1 < too_wide; ++trial) {
    int64_t radius = std::llround(last_radius + (wanted - last_root) / growth - 0.5);
    if (fits > 0) radius = std::min(radius, 4 * fits);
    if (trial >= kPredictedTrials) {
      radius = too_wide != INT64_MAX
                   ? fits + (too_wide - fits) / 2
                   : std::max(radius, fits + (int64_t{1} << (trial - kPredictedTrials)));
    }
    radius = std::clamp(radius, fits + 1, too_wide - 1);
    fill_.mark();
    fill_.widen(LeafCircle::about(from, radius));
    fill_.run(leaves + leaves / 4);
    const double root = std::sqrt(static_cast<double>(fill_.count()));
    growth = std::max((root - last_root) / (static_cast<double>(radius) - last_radius), 0.01);
    last_radius = static_cast<double>(radius), last_root = root;
    if (fill_.count() <= leaves) {
      fits = radius;
    } else {
      fill_.go_back_to_mark();
      too_wide = radius;
    }
  }
  return fits;
}

void FireSpread::open_unburned(const std::vector<LeafCircle>& circles, uint32_t tile,
                               TileOpening& out) const {
  if (reach_.cover(tile) == TileCover::none) return;
  const LeafIndex first = first_leaf_of(tree_.grid(), tile);
  bool whole = reach_.cover(tile) == TileCover::all && nearest_.cover(tile) == TileCover::none;
  out.open = reach_.masks(tile);
  remove_leaves(nearest_, tile, out.open);
  for (const LeafCircle& circle : circles) {
    const TileCover within = circle.cover(first);
    if (within == TileCover::none) return;
    if (within == TileCover::all) continue;
    circle.clip(first, out.open);
    whole = false;
  }
  out.cover = whole ? TileCover::all : TileCover::some;
}

/// Adds the fill to nearest_, and returns its count.
uint64_t FireSpread::keep_fill() {
  for (const uint32_t tile : fill_.tiles()) {
    if (fill_.cover(tile) == TileCover::all) nearest_.put_all(tile);
    if (fill_.cover(tile) != TileCover::some) continue;
    TileMasks rows;
    std::copy_n(fill_.rows(tile), rows.size(), rows.begin());
    add_leaves(rows, nearest_.expand(tile));
  }
  return fill_.count();
}

}  // namespace underfoot
