// The vector code of a batch, compiled once for each instruction set.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// A multiple of every vector's length.
inline constexpr size_t kBatchStep = 16;

/// The kernel for this processor. Choosing it is not real-time.
BatchKernel batch_kernel_for(SurfaceKind surface);

}  // namespace underfoot
