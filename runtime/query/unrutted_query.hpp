// The ground that a soil step presses on.
#pragma once

#include "runtime/query/batch_query.hpp"

namespace underfoot {

/// As query_batch_unframed(), with earthworks and every other event, but as if there were no ruts:
/// their depths are measured from this ground. It reads nothing of the soil segment. A step asks
/// for the heights, materials and statuses of some 500 points, so it must be as fast as a batch on
/// a terrain without soil.
uint32_t query_batch_unrutted(Cursor& cursor, size_t n, const double* x, const double* y,
                              const double* z_ref, const uf_samples& out) noexcept;

}  // namespace underfoot
