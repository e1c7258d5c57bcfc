// The break lines of a road.
#pragma once

#include "compiler/readers/crg/road.hpp"

namespace underfoot::crg {

/// Appends those near `box` of its two rims, of the rows at which its stretches begin and end, and
/// of the outlines of its holes.
void add_road_borders(const Corridor& corridor, const Grid& grid, const Sections& sections,
                      const Box& box, Grid::Cache& cache, std::vector<BreakLine>& out);

}  // namespace underfoot::crg
