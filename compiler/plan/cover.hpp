// Turns the cells that need a finer level into few rectangles.
#pragma once

#include <vector>

#include "compiler/plan/cell_set.hpp"

namespace underfoot {

/// Rectangles of the next finer level that cover `cells`, with corners on multiples of
/// kCellBlockSide. It weighs the posts that a larger rectangle wastes against the cost of one more
/// zone. They may overlap.
std::vector<CellRect> cover_with_finer_cells(const CellSet& cells);

}  // namespace underfoot
