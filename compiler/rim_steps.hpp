// Finds where a source that is not fitted fails to meet the ground.
#pragma once

#include <string>

#include "base/reporter.hpp"
#include "compiler/source/source.hpp"

namespace underfoot {

/// Warns if a road or a mesh, once placed, is buried in `earlier` or has a step at its rim. A
/// bridge that meets the ground at both ends, a deck in the air and a small obstacle are meant.
void warn_of_rim_steps(const std::string& name, const Source& source, const Source& earlier,
                       const Joint& joint, Reporter& reporter);

}  // namespace underfoot
