// The scanner: chooses the zones that hold a height tolerance with few posts.
#pragma once

#include <vector>

#include "base/reporter.hpp"
#include "compiler/plan/subdivision.hpp"
#include "compiler/source/build_input.hpp"

namespace underfoot {

/// With a tolerance in the layout, scans every source. Without one, requests each source's details
/// as they are, and scans only roads that lie off the lattice and the smooth regions of meshes.
/// Runs in the caller's TBB arena, and gives the same result on any number of threads. Throws Error
/// if a source cannot be read or the tolerance needs an absurd number of posts.
Scan scan_source(BuildInput input, Reporter& reporter);

}  // namespace underfoot
