// The surfaces at a point whose page is not resident.
#pragma once

#include "runtime/query/column.hpp"

namespace underfoot {

/// Inserts at least one surface, each with its error bound. The page at `p` must be the cursor's
/// current page, though it is not resident.
void read_coarse_column(const Cursor& cursor, Position p, Column& out) noexcept;

}  // namespace underfoot
