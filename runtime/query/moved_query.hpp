// Queries where the ground may have moved; see moved_ground.hpp.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// In the database's coordinates. `with_ruts` needs soil to be on. It does not note the query for
/// the loader.
uint32_t query_moved(Cursor& cursor, double x, double y, double z_ref, uf_sample& out,
                     bool with_ruts) noexcept;

/// The QueryFunction and the BatchKernel of a cursor on soil.
uint32_t query_on_soil(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept;
uint32_t batch_on_soil(Cursor& cursor, size_t n, const double* x, const double* y,
                       const double* z_ref, const uf_samples& out) noexcept;

}  // namespace underfoot
