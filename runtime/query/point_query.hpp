// Queries at one point.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// The query in the database's coordinates.
QueryFunction point_query_for(SurfaceKind surface);

uint32_t query_in_frame(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept;

/// The general path, which is right for every point. It does not note the query for the loader.
uint32_t query_general(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept;

/// uf_query_all().
size_t query_all(Cursor& cursor, double x, double y, uf_sample* out, size_t capacity) noexcept;

/// The cells that the short paths leave to the general one.
inline constexpr uint16_t kNeedsGeneralPath = cell::kAbsent | cell::kOutside | cell::kFilled;

}  // namespace underfoot
