// uf_query(). point_query.cpp is the place to start reading the real-time path.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// The query in the database's coordinates, compiled for this processor.
QueryFunction point_query_for(SurfaceKind surface);

}  // namespace underfoot
