// Tells the user of `compile` what `verify` would find wrong with the scanned meshes.
#pragma once

#include <filesystem>

#include "base/reporter.hpp"
#include "compiler/source/build_input.hpp"

namespace underfoot {

/// The scanner judges one cell at a time, so it cannot foresee what becomes of steps that crowd
/// together. This measures the scanned zones over the meshes of `input` in the `database` that was
/// compiled from it, and warns if the tolerance fails. `threads` 0 is one for each core.
void warn_where_meshes_stray(BuildInput input, const std::filesystem::path& database, int threads,
                             Reporter& reporter);

}  // namespace underfoot
