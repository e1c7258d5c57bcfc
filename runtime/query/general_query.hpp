// The path of a query that is right for every point, and so the slowest.
#pragma once

#include <cstddef>

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// uf_query() for a cursor that has a frame.
uint32_t query_in_frame(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept;

/// In the database's coordinates, with earthworks and without ruts. It does not note the query for
/// the loader.
uint32_t query_general(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept;

/// The general path of query_moved().
uint32_t query_moved_column(Cursor& cursor, double x, double y, double z_ref, uf_sample& out,
                            bool with_ruts) noexcept;

/// uf_query_all().
size_t query_all(Cursor& cursor, double x, double y, uf_sample* out, size_t capacity) noexcept;

}  // namespace underfoot
