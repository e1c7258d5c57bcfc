// Queries where the ground may have moved; see moved_ground.hpp.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// In the database's coordinates. `with_ruts` needs soil to be on. It does not note the query for
/// the loader.
uint32_t query_moved(Cursor& cursor, double x, double y, double z_ref, uf_sample& out,
                     bool with_ruts) noexcept;

/// Wheels and soil steps ask a batch for no normals and no conditions, which are half of the work.
/// If `out` is like that, this answers most of the points whose bits are set in `which`, as
/// query_moved() would. Returns the bits of the others.
uint64_t answer_moved_heights(Cursor& cursor, uint64_t which, const double* x, const double* y,
                              const double* z_ref, const uf_samples& out, bool with_ruts) noexcept;

/// The QueryFunction and the BatchKernel of a cursor on soil.
uint32_t query_on_soil(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept;
uint32_t batch_on_soil(Cursor& cursor, size_t n, const double* x, const double* y,
                       const double* z_ref, const uf_samples& out) noexcept;

}  // namespace underfoot
