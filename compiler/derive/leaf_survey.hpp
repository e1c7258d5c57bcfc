// Measures the leaves of the hazard tree on the compiled pages.
#pragma once

#include <vector>

#include "compiler/source/source.hpp"
#include "format/hazard_leaves.hpp"
#include "format/surface_reader.hpp"

namespace underfoot {

/// The part of a zone that lies in one page, in cells of the finest level.
struct PagePart {
  PageKey key;
  CellRect rect;
};

/// The leaves of a tile that lie in the grid, as cells of its level.
CellRect cells_of_tile(const LeafGrid& grid, uint32_t tile);

class LeafSurvey {
 public:
  /// `read_page` is thread-safe. The scene and the terrain must outlive the survey.
  LeafSurvey(const Source& source, const TerrainDescription& terrain, const LeafGrid& grid,
             SurfaceReader::PageSource read_page);

  /// Sets all but the rivers, in a tile of empty leaves. Thread-safe.
  void measure(uint32_t tile, LeafTile& out) const;
  bool has_more_parts(uint32_t tile, size_t most) const {
    return parts_in(cells_of_tile(grid_, tile), most).size() > most;
  }

 private:
  class Job;

  /// `leaves` are cells of the grid's level, in one tile.
  void measure(const CellRect& leaves, LeafTile& out) const;
  /// Stops once there are more than `most`.
  std::vector<PagePart> parts_in(const CellRect& leaves, size_t most) const;

  const Source& source_;
  const TerrainDescription& terrain_;
  LeafGrid grid_;
  SurfaceReader::PageSource read_page_;
  std::vector<ZoneNode> index_;
  CellRect extent_;
};

}  // namespace underfoot
