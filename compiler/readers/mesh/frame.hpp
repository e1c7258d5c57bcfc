// Brings a mesh's coordinates to metres, z up.
#pragma once

#include <vector>

#include "base/reporter.hpp"
#include "compiler/readers/mesh/model.hpp"
#include "compiler/readers/specs.hpp"

namespace underfoot::mesh {

/// Scales and turns the vertices of `model`, by the layout's keys or else by the file's own. With
/// neither, infers the up axis from `triangles` and reports it, or throws Error if that is unclear.
void to_metres_z_up(Model& model, const std::vector<Triangle>& triangles, const SourceSpec& spec,
                    Reporter& reporter);

}  // namespace underfoot::mesh
