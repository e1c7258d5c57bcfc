// From boxes in metres to cells of a level, forgiving the last digits of a typed number.
#pragma once

#include "format/lattice.hpp"

namespace underfoot {

/// The cells that overlap `box`; at least one. Indices stop at 2^29 from the origin.
CellRect cells_over(const Lattice& lattice, int level, const Box& box);
/// The cells that lie wholly in `box`. Their corners are the posts in it, so x1 < x0 if it has
/// none.
CellRect cells_within(const Lattice& lattice, int level, const Box& box);

}  // namespace underfoot
