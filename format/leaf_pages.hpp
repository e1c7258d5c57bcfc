// Which pages hold the ground of which leaves.
#pragma once

#include <span>
#include <vector>

#include "format/hazard_leaves.hpp"
#include "format/surface_reader.hpp"

namespace underfoot {

/// The part of a zone that lies in one page, in cells of the finest level.
struct PagePart {
  PageKey key;
  CellRect rect;

  /// The cells of the page that it overlaps, counted from the page's corner.
  CellRect cells_in_page(int finest_level) const {
    const CellRect cells = rect.coarsened(key.level - finest_level), page = key.cells();
    return {cells.x0 - page.x0, cells.y0 - page.y0, cells.x1 - page.x0, cells.y1 - page.y0};
  }
};

/// The leaves of a tile that lie in the grid, as cells of its level.
CellRect cells_of_tile(const LeafGrid& grid, uint32_t tile);

inline bool is_outdoor_ground(uint16_t bits) {
  return (bits &
          (cell::kAbsent | cell::kOutside | cell::kDeck | cell::kUnderground | cell::kCut)) == 0;
}

/// The terrain and the index of its zones must outlive it.
struct LeafPages {
  const TerrainDescription& terrain;
  std::span<const ZoneNode> zone_index;
  LeafGrid grid;
  SurfaceReader::PageSource read;  ///< Thread-safe.
  CellRect extent = terrain.extent();

  /// `leaves` are cells of the grid's level. Stops once there are more than `most`.
  std::vector<PagePart> parts_in(const CellRect& leaves, size_t most = SIZE_MAX) const;
};

}  // namespace underfoot
