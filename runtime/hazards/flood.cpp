#include "runtime/hazards/flood.hpp"

#include <bit>

namespace underfoot {
namespace {

/// The river leaves whose lowest ground is under the water. `open` are those wholly under it.
void find_seeds(const HazardTree& tree, bool is_stage, int32_t limit, uint32_t tile,
                const TileMasks& open, TileMasks& seeds) {
  seeds = tree.rivers(tile);
  if (is_stage && tree.highest_river_bed(tile) < limit) return;
  TileMasks unsure;
  for (uint32_t block = 0; block < kBlocksPerTile; ++block) {
    unsure[block] = seeds[block] & ~open[block];
    seeds[block] &= open[block];
    if (!is_stage && unsure[block] != 0)
      unsure[block] &= tree.below(LeafField::low, limit, tile, block);
  }
  if (is_stage) tree.keep_low_above_river_below(limit, tile, unsure);
  add_leaves(unsure, seeds);
}

void open_to_water(const HazardTree& tree, const FloodSource& flood, const LeafSet& held,
                   uint32_t tile, TileOpening& out) {
  const HazardNode node = tree.tile_node(tile);
  const int32_t limit = leaf_height_limit(flood.height);
  if ((flood.is_stage ? node.low_above_river : node.low) >= limit) return;
  out.has_seeds = !flood.leaf && (node.any & Leaf::kRiver) != 0;
  if ((flood.is_stage ? node.high_above_river : node.high) < limit &&
      (node.all & Leaf::kGround) != 0 && held.cover(tile) == TileCover::none) {
    out.cover = TileCover::all;
    return;
  }
  out.cover = TileCover::some;
  TileMasks open, seeds;
  const LeafField field = flood.is_stage ? LeafField::high_above_river : LeafField::high;
  tree.below(field, limit, tile, open);
  tree.prefetch(field, limit, out.upcoming);
  if (out.has_seeds) {
    find_seeds(tree, flood.is_stage, limit, tile, open, seeds);
    remove_leaves(held, tile, seeds);
    add_leaves(seeds, open);
    swap_blocks_and_rows(seeds.data(), out.seeds.data());
  }
  remove_leaves(held, tile, open);
  swap_blocks_and_rows(open.data(), out.open.data());
}

uint64_t widened(uint64_t line) {
  return line | line << 1 | line >> 1;
}

/// The reached leaves of a tile and all that touch a reached one, in rows. False if there are none.
bool with_shore(const LeafFill& fill, uint32_t tile, TileMasks& out) {
  const TileEdges outside = fill.beside(tile);
  const uint64_t west = widened(outside.west) | fill.edges(tile, -1, -1).north >> 63 |
                        fill.edges(tile, -1, 1).south >> 63 << 63;
  const uint64_t east = widened(outside.east) | (fill.edges(tile, 1, -1).north & 1) |
                        fill.edges(tile, 1, 1).south << 63;
  if (fill.cover(tile) == TileCover::some) {
    const uint64_t* rows = fill.rows(tile);
    TileMasks tall;
    for (int y = 0; y < int{kLeafTileSide}; ++y)
      tall[y] = widened(rows[y - 1] | rows[y] | rows[y + 1]);
    out = tall;
  } else if ((west | east | outside.south | outside.north) != 0) {
    out.fill(0);
  } else {
    return false;
  }
  out.front() |= widened(outside.south);
  out.back() |= widened(outside.north);
  // Most leaves that are wet from outside are wet from inside too.
  const TileEdges inside = fill.edges(tile, 0, 0);
  for (uint64_t left = west & ~widened(inside.west); left != 0; left &= left - 1) {
    out[std::countr_zero(left)] |= 1;
  }
  for (uint64_t left = east & ~widened(inside.east); left != 0; left &= left - 1) {
    out[std::countr_zero(left)] |= uint64_t{1} << 63;
  }
  return true;
}

}  // namespace

void add_barrier_leaves(const HazardTree& tree, const Barriers& barriers, const FloodSource* flood,
                        LeafSet& out) {
  for (const auto& barrier : barriers) {
    for (const LeafIndex leaf : barrier->leaves) {
      if (flood != nullptr && flood->water_over(tree.leaf(leaf)) > barrier->crest) continue;
      out.add(tree.grid(), leaf);
    }
  }
}

void fill_flood(const HazardTree& tree, const FloodSource& flood, const LeafSet& held,
                LeafFill& fill, LeafSet& flooded, LeafSet& wet) {
  const uint32_t tiles = tree.grid().tiles();
  fill.begin([&](uint32_t tile, TileOpening& out) { open_to_water(tree, flood, held, tile, out); },
             false);
  if (flood.leaf) {
    fill.seed(*flood.leaf);
  } else {
    for (uint32_t tile = 0; tile < tiles; ++tile) {
      if ((tree.tile_node(tile).any & Leaf::kRiver) != 0) fill.enqueue(tile);
    }
  }
  fill.run();
  flooded.clear(tiles);
  wet.clear(tiles);
  for (uint32_t tile = 0; tile < tiles; ++tile) {
    TileMasks rows, blocks;
    fill.store(tile, flooded);
    if (fill.cover(tile) == TileCover::all) {
      wet.put_all(tile);
    } else if (with_shore(fill, tile, rows)) {
      swap_blocks_and_rows(rows.data(), blocks.data());
      if ((tree.tile_node(tile).all & Leaf::kGround) == 0) {
        for (uint32_t at = 0; at < kBlocksPerTile; ++at) blocks[at] &= tree.ground(tile)[at];
      }
      remove_leaves(held, tile, blocks);
      wet.put(tile, blocks);
    }
  }
}

}  // namespace underfoot
