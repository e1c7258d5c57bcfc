// Finds a source that is probably not where the user meant it to be.
#pragma once

#include "base/reporter.hpp"
#include "compiler/layout/layout.hpp"
#include "compiler/source/source.hpp"

namespace underfoot {

/// Warns if `source`, once placed, lies far to the side of `earlier`, or wholly above or below it.
/// Returns whether it did. A source that follows the ground is given before it is lifted.
bool warn_if_misplaced(const SourceSpec& spec, const Source& source, const Source& earlier,
                       Combine how, Reporter& reporter);

/// Warns if most of a part of `before` is gone from `after`, which has one more part.
void warn_if_replaced(size_t part, const Source& before, const Source& after, Reporter& reporter);

}  // namespace underfoot
