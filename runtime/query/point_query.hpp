// uf_query(). point_query.cpp is the place to start reading the real-time path.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// In the database's coordinates.
struct PointQueries {
  QueryFunction query;
  QueryEach each;
};

/// Compiled for this processor, and for this kind of terrain.
PointQueries point_queries_for(const TerrainHeader& terrain);

}  // namespace underfoot
