// The material table: the built-in materials of data/materials.toml, and a layout's own.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/readers/specs.hpp"
#include "format/material.hpp"

namespace underfoot {

struct Setting;

/// By id, as UF_MATERIAL_* gives them.
const std::vector<Material>& builtin_materials();

/// The built-in materials with `specs` applied in order. New ones get ids from
/// UF_MATERIAL_FIRST_CUSTOM, and an unused id has no name. Throws Error.
std::vector<Material> material_table(const std::vector<MaterialSpec>& specs);

/// The id of the material of that name, whatever its case. Throws Error, which begins with `where`
/// and suggests the nearest name, if there is none.
uint16_t find_material(const std::vector<Material>& materials, std::string_view name,
                       const std::string& where);

/// Reads and checks one [[material]]. Throws Error.
MaterialSpec read_material(const Setting& table);

}  // namespace underfoot
