// What the zones of a plan mean for some cells of one level.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/pages/grid.hpp"
#include "format/terrain.hpp"
#include "format/zone_index.hpp"

namespace underfoot {

/// How much of a cell is *shown*: in a zone of its level or a coarser one. Finer zones hide it.
enum class Shown : uint8_t { none, part, whole };

/// Where a cell is sampled: its centre, or that of its largest shown piece. So a bridge in a finer
/// zone does not spread over the coarse cell that it crosses.
struct Probe {
  Point at;
  Shown shown = Shown::none;
};

/// How a post depends on the coarser zones near it.
struct Tie {
  static constexpr int8_t kFree = INT8_MAX;

  int8_t level = kFree;     ///< The finest of those zones.
  int8_t distance = kFree;  ///< In cells, to the nearest post that a cell in such a zone reads.
};

/// The cells that read post (i, j).
inline CellRect readers_of(int32_t i, int32_t j, int apron) {
  return widened(only(i, j), 1 + apron, apron);
}

/// Every answer is a function of the cell or post alone, whichever window it is asked through.
class Surroundings {
 public:
  /// Answers for `cells` of `level`, and a few cells around them. `index` is that of `plan`.
  Surroundings(const TerrainDescription& plan, std::span<const ZoneNode> index, int level,
               const CellRect& cells);

  int level() const { return level_; }
  int apron() const { return apron_; }
  bool has_finer_zones() const { return has_finer_; }

  /// Those of `cells` that a zone of this very level overlaps, in the least rectangle.
  Mask own_cells(const CellRect& cells) const;
  Grid<Probe> probes(const CellRect& cells) const;
  bool shows(Point point) const;
  Mask shown_posts(const CellRect& posts) const;
  Grid<Tie> ties(const CellRect& posts) const;
  /// The level of the coarser zone that each cell overlaps, or Tie::kFree.
  Grid<int8_t> coarser_levels(const CellRect& cells) const;

 private:
  /// A zone of this level or a coarser one.
  struct Showing {
    int level;
    CellRect cells;  ///< Those that it overlaps.
    Box exact;       ///< In cells.
  };

  Lattice lattice_;
  int level_, apron_;
  bool has_finer_ = false;
  std::vector<Showing> zones_;
};

}  // namespace underfoot
