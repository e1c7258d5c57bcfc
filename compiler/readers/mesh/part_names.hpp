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
/// innermost out. If the mesh `is_road`, those with no known word get asphalt, and are returned.
/// Notes what matched and what did not.
std::vector<size_t> add_materials_by_name(const std::vector<Part>& parts,
                                          const std::vector<bool>& wanted,
                                          const std::vector<Material>& materials,
                                          const std::string& file, bool is_road,
                                          std::vector<uint16_t>& ids, Reporter& reporter);

/// A `nameless_road` is asphalt only because its mesh is fitted.
enum class NamedAs : uint8_t { nothing, paint, ground, nameless_road };

/// By the built-in words alone, so that a layout's materials never move a surface.
std::vector<NamedAs> what_parts_are_named_as(const std::vector<Part>& parts);

}  // namespace underfoot::mesh
