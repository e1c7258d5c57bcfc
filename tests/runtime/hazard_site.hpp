// A database with a hazard tree, written straight from formulas.
#pragma once

#include <filesystem>
#include <functional>

#include "format/hazard_parts.hpp"
#include "tests/support/analytic_database.hpp"

namespace underfoot::testing {

using LeafFormula = std::function<Leaf(uint32_t x, uint32_t y)>;

inline LeafTileSource tiles_of(const LeafGrid& grid, const LeafFormula& leaf) {
  return [grid, leaf](uint32_t tile, LeafTile& out) {
    for (uint32_t at = 0; at < kLeavesPerTile; ++at) {
      const uint32_t x = tile % grid.tile_columns() * kLeafTileSide + at % kLeafTileSide;
      const uint32_t y = tile / grid.tile_columns() * kLeafTileSide + at / kLeafTileSide;
      out[at] = x < grid.columns() && y < grid.rows() ? leaf(x, y) : Leaf{};
    }
  };
}

/// Returns `path`.
inline std::filesystem::path write_hazard_site(const std::filesystem::path& path,
                                               const AnalyticTerrain& terrain, const LeafGrid& grid,
                                               const LeafFormula& leaf) {
  const TerrainDescription description = describe(terrain);
  DatabaseWriter writer(path, description);
  for (const PageKey key : description.page_keys()) {
    writer.add(encode_page(analytic_page(terrain, key), description));
  }
  write_hazard_parts(writer, grid, tiles_of(grid, leaf));
  writer.commit();
  return path;
}

}  // namespace underfoot::testing
