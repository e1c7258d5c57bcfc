// Queries at many points.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// uf_query_batch().
uint32_t query_batch(Cursor& cursor, size_t n, const double* x, const double* y,
                     const double* z_ref, const uf_samples& out) noexcept;

/// The same in the database's coordinates, whatever the cursor's frame.
uint32_t query_batch_unframed(Cursor& cursor, size_t n, const double* x, const double* y,
                              const double* z_ref, const uf_samples& out) noexcept;

/// A multiple of every vector's length.
inline constexpr size_t kBatchStep = 16;
/// The most points that a SheetKernel takes.
inline constexpr size_t kSheetPoints = 64;

struct BatchKernels {
  BatchKernel batch;
  SheetKernel sheet;
};

/// The kernels for this processor. Choosing them is not real-time.
BatchKernels batch_kernels_for(SurfaceKind surface);

}  // namespace underfoot
