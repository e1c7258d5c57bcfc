// How high the squares of a page reach, so that a ray can pass over them without reading them. The
// loader measures this, and publishes it with the page under the slot protocol.
#pragma once

#include <array>
#include <cstdint>

#include "format/page.hpp"

namespace underfoot {

/// The *top* of a square is a height in kHeightUnit that lies above all of its surfaces and faces,
/// by a margin that covers a ray's rounding. Squares are listed in rows from south to north.
struct HeightPyramid {
  /// The top of a square that can flag a ray at any height: a part has no terrain, or is inexact.
  static constexpr int32_t kUnbounded = INT32_MAX;
  static constexpr int32_t kMargin = 128;  ///< 2 mm.

  std::array<int32_t, 256> of_4;  ///< The *small* squares, of 4 x 4 cells.
  std::array<int32_t, 16> of_16;  ///< Of 16 x 16 cells.
  int32_t page;
  uint32_t most_parts;  ///< The most pieces and faces that one cell has.

  /// The square of 2^kShift cells that holds cell (i, j).
  template <int kShift>
  const int32_t* top_at(uint32_t i, uint32_t j) const noexcept {
    static_assert(kShift == 2 || kShift == 4);
    return (kShift == 2 ? of_4.data() : of_16.data()) + (j >> kShift) * (kPageCells >> kShift) +
           (i >> kShift);
  }
};

/// A page with cut cells also has this for each cell, because its posts say nothing of a cut one.
namespace cell_top {
/// Every surface of the cell is one of its faces, so a ray can meet nothing else there.
inline constexpr uint16_t kOnlyFaces = 1;
/// The other bits are how far the cell's top lies below its small square's, in this many
/// kHeightUnit.
inline constexpr int32_t kDropUnit = 128;
}  // namespace cell_top
using CellTops = std::array<uint16_t, kCellsPerPage>;

struct PageTops {
  HeightPyramid pyramid;
  CellTops cells;  ///< Only set for a page with cut cells.
};

void measure_tops(const Page& page, SurfaceKind surface, const Lattice& lattice, PageTops& out);

}  // namespace underfoot
