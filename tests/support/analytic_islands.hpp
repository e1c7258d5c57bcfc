// Cut cells that are written straight from a formula. Each has a six-sided traffic island on its
// lowest surface, and over that an upright sign, which only rays meet.
#pragma once

#include "format/page.hpp"

namespace underfoot::testing {

inline constexpr double kIslandHeight = 0.125;
inline constexpr uint16_t kIslandMaterial = 12;

/// For a point of the unit square.
bool is_on_island(Point in_cell);

/// Cuts a cell that has terrain.
void add_island(const Lattice& lattice, int i, int j, Page& page);

}  // namespace underfoot::testing
