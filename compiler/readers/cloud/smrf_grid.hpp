// The ground filter's grid of heights, and the morphology on it. Heights are counted in cells, as
// distances are, so that one set of thresholds serves dense clouds and sparse ones.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

namespace underfoot::smrf {

struct HeightGrid {
  int columns = 0, rows = 0;
  std::vector<float> z;  ///< Row by row. NaN is a gap.

  /// All gaps.
  static HeightGrid empty(int columns, int rows);
  /// Beyond the rim it gives the nearest cell.
  float at(int column, int row) const;
};

/// Calls `visit` with the index of each cell on the square ring at that distance from a cell.
template <class Visit>
void for_each_in_ring(int columns, int rows, int column, int row, int ring, Visit visit) {
  for (int y = std::max(row - ring, 0); y <= row + ring && y < rows; ++y) {
    const int stride = std::abs(y - row) == ring ? 1 : 2 * ring;
    for (int x = column - ring; x <= column + ring && x < columns; x += stride) {
      if (x >= 0) visit(size_t(y) * columns + x);
    }
  }
}

/// Returns 1 for each cell that has too few others at its own height, even for ground that is seen
/// through a canopy. One such point below the ground would drag the openings down.
std::vector<uint8_t> strays(HeightGrid grid);

/// Gives each gap a height that runs smoothly between those around it. Some cell must have one.
HeightGrid filled(HeightGrid grid);

/// Opens a grid that has no gaps with discs of growing radius, up to `widest`. Returns 1 for each
/// cell that some disc lowers by more than `step + slope * radius` below the disc before it.
std::vector<uint8_t> cut_by_openings(const HeightGrid& grid, int widest, float step, float slope);

}  // namespace underfoot::smrf
