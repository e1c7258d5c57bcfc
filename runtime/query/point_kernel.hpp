// The short paths of a query at one point, compiled for each instruction set.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// The query in the database's coordinates, for this processor.
QueryFunction point_query_for(SurfaceKind surface);

}  // namespace underfoot
