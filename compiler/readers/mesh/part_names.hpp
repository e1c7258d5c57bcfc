// What the ordinary names of a mesh's parts say about them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/readers/mesh/model.hpp"
#include "format/material.hpp"

namespace underfoot::mesh {

/// Each `wanted` part that has kNoMaterial in `ids` gets the material that its names call for, if
/// any. Its own material's name counts first, then its texture's, and then its other names from the
/// innermost out. Notes what matched and what did not.
void add_materials_by_name(const std::vector<Part>& parts, const std::vector<bool>& wanted,
                           const std::vector<Material>& materials, const std::string& file,
                           std::vector<uint16_t>& ids, Reporter& reporter);

enum class NamedAs : uint8_t { nothing, paint, ground };

/// By the built-in words alone, so that a layout's materials never move a surface.
std::vector<NamedAs> what_parts_are_named_as(const std::vector<Part>& parts);

}  // namespace underfoot::mesh
