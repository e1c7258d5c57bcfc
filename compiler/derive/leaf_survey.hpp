// Measures the leaves of the hazard tree on the compiled pages.
#pragma once

#include "compiler/derive/cell_vegetation.hpp"
#include "format/plain_leaves.hpp"

namespace underfoot {

class LeafSurvey {
 public:
  /// What the two refer to must outlive the survey.
  LeafSurvey(CoverSampler cover, LeafPages pages)
      : cover_(std::move(cover)), pages_(std::move(pages)) {}

  /// Sets `corners` from the tile's plain leaves, and returns what the file must store of the tile
  /// besides its rivers. Null for nothing. Thread-safe.
  std::unique_ptr<LeafTile> measure(uint32_t tile, TileCorners& corners) const;
  bool has_more_parts(uint32_t tile, size_t most) const {
    return pages_.parts_in(cells_of_tile(pages_.grid, tile), most).size() > most;
  }

 private:
  class Job;

  /// `leaves` are cells of the grid's level, in one tile.
  void measure(const CellRect& leaves, LeafTile& out) const;

  CoverSampler cover_;
  LeafPages pages_;
};

}  // namespace underfoot
