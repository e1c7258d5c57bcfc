// What the zones of a plan mean for some cells of one level.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/pages/grid.hpp"
#include "format/terrain.hpp"
#include "format/zone_index.hpp"

namespace underfoot {

/// How a post depends on the coarser zones near it.
struct Tie {
  static constexpr int8_t kFree = INT8_MAX;

  int8_t level = kFree;     ///< The finest of those zones.
  int8_t distance = kFree;  ///< In cells, to the nearest post that a cell in such a zone reads.
};

/// Every answer is a function of the cell or post alone, whichever window it is asked through.
class Surroundings {
 public:
  /// Answers for `cells` of `level`, and a few cells around them. `index` is that of `plan`.
  Surroundings(const TerrainDescription& plan, std::span<const ZoneNode> index, int level,
               const CellRect& cells);

  int level() const { return level_; }
  int apron() const { return apron_; }

  /// Of the zones that a post here may be tied to, or else this level.
  int coarsest_level() const;

  /// What each zone of this very level has of `cells`, counted from their south-west corner.
  std::vector<Box> own_parts(const CellRect& cells) const;

  Grid<Tie> ties(const CellRect& posts) const;

 private:
  /// A zone of this level or a coarser one.
  struct Showing {
    int level;
    CellRect cells;  ///< Those that it overlaps.
    Box exact;       ///< In cells.
  };

  int level_, apron_;
  std::vector<Showing> zones_;
};

}  // namespace underfoot
