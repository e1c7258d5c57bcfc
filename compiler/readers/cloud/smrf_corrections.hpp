// Corrects what the ground filter's openings get wrong. They leave the middle of wide roofs and
// low plants on sparse slopes, and they cut off the brinks of terraces and embankments.
#pragma once

#include <cstdint>
#include <vector>

namespace underfoot::smrf {

/// The lowest point of a cell. Its coordinates are counted in cells from the grid's corner.
struct Candidate {
  float x, y, z;
  uint32_t cell;
  bool is_ground;
};

/// Changes `is_ground`. The candidates come in the order of their cells, in a grid of that size.
void correct_verdicts(std::vector<Candidate>& candidates, int columns, int rows);

}  // namespace underfoot::smrf
