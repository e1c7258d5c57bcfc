// Moves a source from its own frame into the database's.
#pragma once

#include "compiler/layout/layout.hpp"
#include "compiler/source/source.hpp"

namespace underfoot {

/// Turns `source` about its origin, then moves it. Gradients, details and landmarks turn too. A
/// turn by a multiple of 90 degrees is exact.
SourcePtr place(SourcePtr source, const Placement& placement);

}  // namespace underfoot
