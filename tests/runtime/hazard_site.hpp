// A database with a hazard tree, written straight from formulas.
#pragma once

#include <filesystem>
#include <functional>

#include "format/hazard_parts.hpp"
#include "format/leaf_codec.hpp"
#include "format/plain_leaves.hpp"
#include "tests/support/analytic_database.hpp"

namespace underfoot::testing {

using LeafFormula = std::function<Leaf(uint32_t x, uint32_t y)>;
/// The river height at a corner of a leaf, in kLeafHeightUnit.
using RiverFormula = std::function<int32_t(uint32_t x, uint32_t y)>;

inline RiverHeightTable table_of(const LeafGrid& grid, const RiverFormula& height) {
  RiverHeightTable table(grid);
  const uint32_t columns = RiverHeights::entry_columns(grid), rows = RiverHeights::entry_rows(grid);
  for (uint32_t k = 0; k < columns * rows && height; ++k) {
    table.set_corner(k % columns, k / columns, height(k % columns * 8, k / columns * 8));
  }
  for (uint32_t k = 0; k < (columns - 1) * (rows - 1) && height; ++k) {
    const uint32_t x = k % (columns - 1), y = k / (columns - 1);
    BlockHeights heights;
    for (uint32_t at = 0; at < heights.size(); ++at) {
      heights[at] = height(8 * x + at % 9, 8 * y + at / 9);
    }
    table.set_block(x, y, heights);
  }
  return table;
}

/// A leaf is stored as detailed, unless the pages show just such a plain one. With a `high` below
/// its `low`, it is whatever plain leaf they show. River heights are 0 without `river`.
inline void write_hazard_tree(DatabaseWriter& writer, const TerrainDescription& terrain,
                              const LeafGrid& grid, const LeafFormula& leaf,
                              const RiverFormula& river = {}) {
  const std::vector<ZoneNode> index = build_zone_index(terrain.zones);
  const LeafPages pages{terrain, index, grid,
                        [&](PageKey key, Page& out) { writer.read_page(key, out); }};
  std::vector<std::vector<uint8_t>> tiles;
  uint64_t rivers = 0;
  for (uint32_t tile = 0; tile < grid.tiles(); ++tile) {
    const auto leaves = std::make_unique<LeafTile>();
    measure_plain_leaves(pages, tile, *std::make_unique<TileCorners>(), leaves.get());
    const LeafIndex first = first_leaf_of(grid, tile);
    for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
      const LeafIndex at{first.x + k % kLeafTileSide, first.y + k / kLeafTileSide};
      const Leaf plain = (*leaves)[k];
      Leaf& own = (*leaves)[k] = grid.holds(at) ? leaf(at.x, at.y) : Leaf{};
      rivers += (own.flags & Leaf::kRiver) != 0 ? 1 : 0;
      if (own.flags == 0 || own.high < own.low) continue;
      if (plain.flags == 0 || own.low != plain.low || own.high != plain.high ||
          own.slope != plain.slope) {
        own.flags |= Leaf::kDetailed;
      }
    }
    tiles.push_back(compress_leaves(*leaves));
  }
  write_hazard_parts(writer, grid, tiles, rivers,
                     {rivers > 0 ? table_of(grid, river) : RiverHeightTable{}, {}});
}

/// Returns `path`.
inline std::filesystem::path write_hazard_site(const std::filesystem::path& path,
                                               const AnalyticTerrain& terrain, const LeafGrid& grid,
                                               const LeafFormula& leaf,
                                               const RiverFormula& river = {}) {
  const TerrainDescription description = describe(terrain);
  DatabaseWriter writer(path, description);
  add_analytic_pages(writer, terrain, description);
  write_hazard_tree(writer, description, grid, leaf, river);
  writer.commit();
  return path;
}

}  // namespace underfoot::testing
