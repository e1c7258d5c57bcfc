#include "runtime/hazards/flood_fill.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "format/sparse_corners.hpp"

namespace underfoot {
namespace {

/// The corners at the ends of each side of a leaf.
constexpr std::array<std::array<uint32_t, 2>, 4> kEndsOfSide{{{1, 3}, {2, 3}, {0, 2}, {0, 1}}};

uint64_t bit_of(LeafIndex leaf) {
  return uint64_t{1} << leaf.x % kLeafTileSide;
}

bool has_in_rows(const LeafSet& rows, const LeafGrid& grid, LeafIndex leaf) {
  return (rows.masks(grid.tile_of(leaf))[leaf.y % kLeafTileSide] & bit_of(leaf)) != 0;
}

uint64_t& row_of(LeafSet& rows, const LeafGrid& grid, LeafIndex leaf) {
  return rows.expand(grid.tile_of(leaf))[leaf.y % kLeafTileSide];
}

template <class Visit>
void for_each_in_rows(LeafIndex first, const TileMasks& rows, Visit&& visit) {
  for (uint32_t y = 0; y < kLeafTileSide; ++y) {
    for (uint64_t left = rows[y]; left != 0; left &= left - 1) {
      visit(LeafIndex{first.x + std::countr_zero(left), first.y + y});
    }
  }
}

}  // namespace

/// Some of the 65 x 65 corners of a tile of leaves.
struct FloodFill::TileOfCorners {
  std::array<uint64_t, kLeafTileSide + 1> rows;
  uint64_t east = 0, north_east = 0;  ///< The last column, and the last corner of all.

  /// The leaves that have one of the corners, in rows.
  TileMasks leaves() const {
    TileMasks out;
    for (uint32_t y = 0; y < kLeafTileSide; ++y) {
      const uint64_t both = rows[y] | rows[y + 1];
      out[y] = both | both >> 1;
    }
    for (uint64_t left = east | east >> 1 | north_east << 63; left != 0; left &= left - 1) {
      out[std::countr_zero(left)] |= uint64_t{1} << 63;
    }
    return out;
  }
};

FloodFill::FloodFill(const Database& database, const HazardTree& tree)
    : tree_(tree),
      grid_(tree.grid()),
      corner_grid_(tree.corner_grid()),
      gauge_(database, tree),
      fill_(corner_grid_) {}

FloodShore FloodFill::fill(const FloodSource& flood, std::span<const LeafPlace> starts,
                           const LeafSet& held, LeafSet& wet) {
  flood_ = &flood, starts_ = starts, wet_ = &wet;
  limit_ = leaf_height_limit(flood.height);
  visits_.clear(), lone_springs_.clear(), saddles_.clear(), changed_tiles_.clear();
  is_changed_.assign(grid_.tiles(), 0);
  partly_reached_.clear();
  shore_ = {};
  for (LeafSet* set : {&simple_, &gauged_, &wet_detailed_, wet_}) set->clear(grid_.tiles());
  for (LeafSet* set : {&lone_, &lone_reached_}) set->clear(corner_grid_.tiles());

  sort_leaves(held);
  start();
  settle();
  store_divided_leaves();
  return std::move(shore_);
}

/// Finds the simple and the gauged leaves. All others stay dry.
void FloodFill::sort_leaves(const LeafSet& held) {
  for (uint32_t tile = 0; tile < grid_.tiles(); ++tile) {
    const HazardNode node = tree_.tile_node(tile);
    const bool has_detailed = (node.any & Leaf::kDetailed) != 0;
    if (node.any == 0) continue;
    if ((node.all & Leaf::kGround) != 0 && !has_detailed && held.cover(tile) == TileCover::none) {
      simple_.put_all(tile);
      continue;
    }
    TileMasks simple = tree_.ground(tile);
    remove_leaves(held, tile, simple);
    if (has_detailed) {
      using enum LeafField;
      TileMasks touched, covered, unbroken, gauged, springs;
      tree_.below(flood_->is_stage ? low_above_river : low, limit_, tile, touched);
      tree_.below(flood_->is_stage ? high_above_river : high, limit_, tile, covered);
      tree_.below(slope, kUprightSlope, tile, unbroken);
      for (uint32_t block = 0; block < kBlocksPerTile; ++block) {
        const uint64_t detailed = simple[block] & tree_.detailed(tile)[block];
        const uint64_t doubtful = detailed & ~(covered[block] & unbroken[block]);
        simple[block] &= ~doubtful;
        gauged[block] = doubtful & touched[block];
        springs[block] = flood_->leaf ? 0 : detailed & touched[block] & tree_.rivers(tile)[block];
      }
      gauged_.put(tile, swap_blocks_and_rows(gauged));
      for_each_in_rows(first_leaf_of(grid_, tile), swap_blocks_and_rows(springs),
                       [&](LeafIndex leaf) {
                         visits_.push_back({leaf, kAtDeepest});
                       });
    }
    simple_.put(tile, swap_blocks_and_rows(simple));
  }
}

/// A corner is lone if its edge to the east or to the north has no simple leaf on either side.
/// Keeping it out of the fill keeps water off that edge. False if the tile can have none.
bool FloodFill::find_lone_corners(uint32_t tile, const TileMasks& under, TileMasks& lone) const {
  const LeafIndex first = first_leaf_of(corner_grid_, tile);
  if (grid_.holds(first) && simple_.cover(grid_.tile_of(first)) == TileCover::all) return false;
  const auto simple_at = [&](LeafIndex leaf) -> const TileMasks& {
    return grid_.holds(leaf) ? simple_.masks(grid_.tile_of(leaf)) : kNoLeaves;
  };
  const TileMasks &own = simple_at(first), &west = simple_at({first.x - 1, first.y});
  uint64_t south = simple_at({first.x, first.y - 1}).back();
  const uint64_t has_east_edge = first_bits(grid_.columns() - first.x);
  for (uint32_t y = 0; y < kLeafTileSide; south = own[y++]) {
    const uint64_t beside_north_edge = own[y] << 1 | west[y] >> 63;
    lone[y] = under[y] & ~own[y] &
              ((~south & has_east_edge) | (first.y + y < grid_.rows() ? ~beside_north_edge : 0));
  }
  return true;
}

void FloodFill::open_corners(uint32_t tile, TileOpening& out) {
  const BlockValues& heights = tree_.corners(flood_->is_stage);
  if (heights.range(tile).least >= limit_) return;
  const TileMasks* springs = flood_->leaf ? nullptr : tree_.springs(tile);
  const LeafIndex first = first_leaf_of(corner_grid_, tile);
  out.has_seeds = springs != nullptr;
  if (heights.range(tile).most < limit_ && heights.is_full(tile) && grid_.holds(first) &&
      simple_.cover(grid_.tile_of(first)) == TileCover::all) {
    out.cover = TileCover::all;
    return;
  }
  out.cover = TileCover::some;
  TileMasks under, lone;
  heights.below(limit_, tile, under);
  heights.prefetch(limit_, out.upcoming);
  swap_blocks_and_rows(under.data(), out.open.data());
  if (springs != nullptr) {
    for (uint32_t block = 0; block < kBlocksPerTile; ++block) under[block] &= (*springs)[block];
    swap_blocks_and_rows(under.data(), out.seeds.data());
  }
  if (!find_lone_corners(tile, out.open, lone)) return;
  lone_.put(tile, lone);
  remove_leaves(lone_, tile, out.open);
  if (springs == nullptr) return;
  for (uint32_t y = 0; y < kLeafTileSide; ++y) lone[y] &= out.seeds[y];
  for_each_in_rows(first, lone, [&](LeafIndex corner) { lone_springs_.push_back(corner); });
  remove_leaves(lone_, tile, out.seeds);
}

void FloodFill::start() {
  fill_.begin([this](uint32_t tile, TileOpening& out) { open_corners(tile, out); }, false);
  if (flood_->leaf) {
    for (uint32_t k = 0; k < starts_.size(); ++k)
      visits_.push_back({starts_[k].leaf, kAtStart, 0, k});
    return;
  }
  for (uint32_t tile = 0; tile < corner_grid_.tiles(); ++tile) {
    if (tree_.springs(tile) != nullptr) fill_.enqueue(tile);
  }
}

/// The fill and the visits take turns until neither reaches anything new.
void FloodFill::settle() {
  do {
    for (const LeafIndex corner : std::exchange(lone_springs_, {})) reach(corner);
    while (!visits_.empty()) {
      const Visit visit = visits_.back();
      visits_.pop_back();
      if (is_in(simple_, visit.leaf)) visit_simple(visit);
      if (is_in(gauged_, visit.leaf)) visit_gauged(visit);
    }
    fill_.run();
    fill_.take_changed_tiles([&](uint32_t tile) { note_changed_corners(tile); });
    std::ranges::sort(changed_tiles_);
    for (const uint32_t tile : changed_tiles_) {
      is_changed_[tile] = 0;
      review(tile);
    }
    changed_tiles_.clear();
  } while (!visits_.empty() || !lone_springs_.empty());
}

/// Four tiles of leaves share the corners of a tile.
void FloodFill::note_changed_corners(uint32_t tile) {
  const LeafIndex first = first_leaf_of(corner_grid_, tile);
  for (uint32_t k = 0; k < 4; ++k) note_changed_leaf(corner_of({first.x - 1, first.y - 1}, k));
}

void FloodFill::note_changed_leaf(LeafIndex leaf) {
  if (grid_.holds(leaf) && std::exchange(is_changed_[grid_.tile_of(leaf)], 1) == 0) {
    changed_tiles_.push_back(grid_.tile_of(leaf));
  }
}

/// `missed` gets the corners that are under water and not reached.
void FloodFill::read_corners(uint32_t tile, TileOfCorners& reached, TileOfCorners& missed) {
  const LeafIndex first = first_leaf_of(grid_, tile);
  const uint32_t own = corner_grid_.tile_of(first);
  fill_.copy_reached(own, reached.rows.data());
  fill_.copy_open(own, missed.rows.data());
  for (uint32_t y = 0; lone_.cover(own) != TileCover::none && y < kLeafTileSide; ++y) {
    reached.rows[y] |= lone_reached_.masks(own)[y];
    missed.rows[y] |= lone_.masks(own)[y];
  }

  std::array<TileEdges, 4> reached_edges, under_edges;
  for (uint32_t k = 1; k < 4; ++k) {
    const LeafIndex corner{first.x + k % 2 * kLeafTileSide, first.y + k / 2 * kLeafTileSide};
    if (!corner_grid_.holds(corner)) continue;
    const uint32_t other = corner_grid_.tile_of(corner);
    under_edges[k] = fill_.open_edges(other);
    reached_edges[k] = fill_.reached_edges(other);
    if (lone_.cover(other) == TileCover::none) continue;
    under_edges[k] |= TileEdges::of(lone_.masks(other).data());
    reached_edges[k] |= TileEdges::of(lone_reached_.masks(other).data());
  }
  reached.east = reached_edges[1].west;
  reached.rows.back() = reached_edges[2].south;
  reached.north_east = reached_edges[3].south & 1;
  for (uint32_t y = 0; y < kLeafTileSide; ++y) missed.rows[y] &= ~reached.rows[y];
  missed.east = under_edges[1].west & ~reached.east;
  missed.rows.back() = under_edges[2].south & ~reached.rows.back();
  missed.north_east = under_edges[3].south & 1 & ~reached.north_east;
  // A corner adds no leaf if the one to its west is reached too.
  reached.east &= ~fill_.reached_edges(own).east;
}

/// Stores the wet leaves of a tile. A leaf with a reached corner needs a visit if it is gauged, or
/// if the fill missed another.
void FloodFill::review(uint32_t tile) {
  TileOfCorners reached, missed;
  read_corners(tile, reached, missed);
  TileMasks wanted = missed.leaves();
  TileMasks touched = reached.leaves();
  const TileMasks &simple = simple_.masks(tile), &gauged = gauged_.masks(tile);
  uint64_t any = 0;
  for (uint32_t y = 0; y < kLeafTileSide; ++y) {
    any |= wanted[y] = touched[y] & ((wanted[y] & simple[y]) | gauged[y]);
  }
  for (uint32_t y = 0; simple_.cover(tile) != TileCover::all && y < kLeafTileSide; ++y) {
    touched[y] = (touched[y] & simple[y]) | wet_detailed_.masks(tile)[y];
  }
  wet_->put_again(tile, swap_blocks_and_rows(touched));
  if (any == 0) return;
  for_each_in_rows(first_leaf_of(grid_, tile), wanted,
                   [&](LeafIndex leaf) { visits_.push_back({leaf}); });
}

bool FloodFill::is_under(LeafIndex corner) {
  return fill_.is_open(corner) || has_in_rows(lone_, corner_grid_, corner);
}

bool FloodFill::is_reached(LeafIndex corner) const {
  return fill_.is_reached(corner) || has_in_rows(lone_reached_, corner_grid_, corner);
}

bool FloodFill::is_in(const LeafSet& rows, LeafIndex leaf) const {
  return grid_.holds(leaf) && has_in_rows(rows, grid_, leaf);
}

/// Does nothing unless the corner is under water.
void FloodFill::reach(LeafIndex corner) {
  fill_.seed(corner);
  if (!has_in_rows(lone_, corner_grid_, corner) || is_reached(corner)) return;
  row_of(lone_reached_, corner_grid_, corner) |= bit_of(corner);
  note_changed_corners(corner_grid_.tile_of(corner));
  for (uint32_t k = 0; k < 4; ++k) visits_.push_back({corner_of({corner.x - 1, corner.y - 1}, k)});
}

/// The water in a simple leaf, entered at each corner that the flood has reached.
LeafWater FloodFill::water_in_simple(LeafIndex leaf) const {
  LeafWater water(corner_depths(tree_, *flood_, leaf));
  for (uint32_t k = 0; k < 4; ++k) {
    if (is_reached(corner_of(leaf, k))) water.enter_corner(k);
  }
  return water;
}

void FloodFill::visit_simple(const Visit& visit) {
  LeafWater water = water_in_simple(visit.leaf);
  if (visit.entry == kAtDeepest) water.enter_deepest();
  if (visit.entry == kAtStart) water.enter_at(starts_[visit.start].place);
  for (uint32_t k = 0; k < 4; ++k) {
    if (water.has_reached_corner(k)) reach(corner_of(visit.leaf, k));
  }
  if (!water.is_all_reached()) saddles_.push_back(visit.leaf);
}

void FloodFill::visit_gauged(const Visit& visit) {
  const LeafIndex leaf = visit.leaf;
  const uint32_t number = overlay_number(grid_, leaf);
  auto found = partly_reached_.find(number);
  if (found == partly_reached_.end()) {
    found = partly_reached_.emplace(number, gauge_.water_in(*flood_, leaf)).first;
    row_of(wet_detailed_, grid_, leaf) |= bit_of(leaf);
    note_changed_leaf(leaf);
  }
  LeafWater& water = found->second;
  std::array<LeafWater::Places, 4> before{};
  for (int side = 0; side < 4; ++side) before[side] = water.reached_on(side);

  if (visit.entry < kByCorners) water.enter_side(visit.entry, visit.places);
  if (visit.entry == kAtDeepest) water.enter_deepest();
  if (visit.entry == kAtStart) water.enter_at(starts_[visit.start].place);
  std::array<bool, 4> has_corner{};
  for (uint32_t k = 0; k < 4; ++k) {
    has_corner[k] = is_reached(corner_of(leaf, k));
    if (has_corner[k]) water.enter_corner(k);
  }
  for (int side = 0; side < 4; ++side) {
    const auto [first, last] = kEndsOfSide[side];
    if (has_corner[first] && has_corner[last] && is_in(simple_, moved(leaf, side))) {
      water.enter_side(side, LeafWater::kWholeSide);
    }
  }
  for (int side = 0; side < 4; ++side) {
    pass_on(leaf, water, side, water.reached_on(side) & ~before[side]);
  }
  if (!water.is_all_reached()) return;
  shore_.wet_shares.emplace_back(number, static_cast<float>(water.wet_share({})));
  row_of(gauged_, grid_, leaf) &= ~bit_of(leaf);
  partly_reached_.erase(found);
}

/// Lets the water that has come to one side of a gauged leaf into what lies beyond.
void FloodFill::pass_on(LeafIndex leaf, const LeafWater& water, int side,
                        LeafWater::Places gained) {
  if (gained == 0) return;
  const LeafIndex beyond = moved(leaf, side);
  if (is_in(gauged_, beyond)) visits_.push_back({beyond, uint8_t(side ^ 2), gained});
  const auto [first, last] = kEndsOfSide[side];
  const bool is_all_under =
      is_in(simple_, beyond) && is_under(corner_of(leaf, first)) && is_under(corner_of(leaf, last));
  for (const uint32_t k : {first, last}) {
    if (is_all_under || water.has_reached_corner(k)) reach(corner_of(leaf, k));
  }
}

/// If there is no room for them all, it keeps those whose dry ground lies deepest under the water's
/// height, because leaving those out would be the largest error.
void FloodFill::store_divided_leaves() {
  std::vector<DividedLeaf>& divided = shore_.divided;
  const auto add = [&](uint32_t number, const LeafWater& water) {
    DividedLeaf leaf{number};
    leaf.hidden_depth = water.mark_dry_parts(leaf);
    if (leaf.dry_rows != DividedLeaf{}.dry_rows) divided.push_back(leaf);
    return leaf;
  };
  const auto number_of = [&](LeafIndex leaf) { return overlay_number(grid_, leaf); };
  std::ranges::sort(saddles_, {}, number_of);
  saddles_.erase(std::unique(saddles_.begin(), saddles_.end()), saddles_.end());
  for (const LeafIndex leaf : saddles_) add(number_of(leaf), water_in_simple(leaf));
  for (const auto& [number, water] : partly_reached_) {
    shore_.wet_shares.emplace_back(number, static_cast<float>(water.wet_share(add(number, water))));
  }
  partly_reached_.clear();

  if (const size_t most = max_divided_leaves(grid_) / 2; divided.size() > most) {
    std::ranges::sort(divided, {}, [](const DividedLeaf& leaf) {
      return std::pair(-leaf.hidden_depth, leaf.number);
    });
    divided.resize(most);
  }
  if (!std::ranges::is_sorted(divided, {}, &DividedLeaf::number)) {
    std::ranges::sort(divided, {}, &DividedLeaf::number);
  }
  std::ranges::sort(shore_.wet_shares);
}

}  // namespace underfoot
