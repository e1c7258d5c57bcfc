// Applies a source's name patterns to the parts of a mesh.
#pragma once

#include <cstdint>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/readers/mesh/model.hpp"
#include "compiler/readers/specs.hpp"
#include "format/material.hpp"

namespace underfoot::mesh {

/// For each part, whether `include` and `exclude` leave it in. Warns of a pattern that matches
/// nothing, and throws Error if they leave no part, or one that is missing.
std::vector<bool> choose_parts(const std::vector<Part>& parts, const SourceSpec& spec,
                               Reporter& reporter);

/// For each part: the material of the first of `materials` that matches it, else the source's
/// `material`, else kNoMaterial.
std::vector<uint16_t> given_materials(const std::vector<Part>& parts, const SourceSpec& spec,
                                      const std::vector<Material>& materials, Reporter& reporter);

}  // namespace underfoot::mesh
