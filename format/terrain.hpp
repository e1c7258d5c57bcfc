// Everything that a database says about its terrain, apart from the pages.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "format/lattice.hpp"
#include "format/material.hpp"
#include "format/page.hpp"
#include "format/zone.hpp"

namespace underfoot {

/// The most bytes that the recipe of an endless world may have.
inline constexpr size_t kMaxRecipeBytes = 256;

struct TerrainDescription {
  std::string crs;                       ///< "EPSG:n" where one fits, else WKT; empty if local.
  std::array<double, 3> frame_origin{};  ///< The layout's `origin`, for adapters.
  Lattice lattice;
  int finest_level = 0;  ///< The level that Zone::rect is counted in. No zone is finer.
  SurfaceKind surface = SurfaceKind::linear;
  std::vector<Zone> zones;  ///< They tile one rectangle, with no gap and no overlap.
  std::vector<Material> materials;
  /// Not empty in an endless world, which has one zone and no stored pages. Opaque here.
  std::vector<uint8_t> recipe;

  bool endless() const { return !recipe.empty(); }
  /// The rectangle that the zones tile, in cells of the finest level.
  CellRect extent() const { return extent_of(zones); }
  Box bounds() const { return lattice.box(finest_level, extent()); }
  Box bounds(const Zone& zone) const { return lattice.box(finest_level, zone.rect); }
  /// The cells of its own level that a zone overlaps.
  CellRect own_cells(const Zone& zone) const {
    return zone.rect.coarsened(zone.level - finest_level);
  }
  /// The posts of all zones. One on an edge counts for each zone that has it.
  uint64_t count_posts() const;
  /// The pages that the zones overlap, each once, in the order of PageKey::packed().
  std::vector<PageKey> page_keys() const;
};

}  // namespace underfoot
