#include "compiler/readers/materials.hpp"

#include <fmt/core.h>
#include <underfoot/underfoot.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "base/error.hpp"
#include "base/settings/setting.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggestion.hpp"
#include "compiler/readers/data_files.hpp"

namespace underfoot {
namespace {

static_assert(kDefaultMaterial == UF_MATERIAL_DIRT);

constexpr size_t kMaxNameBytes = 63;

struct Property {
  const char* key;
  double most;
  float& (*member)(Material&);
  double scale = 1, least = 0;
};

constexpr std::array<Property, 14> kProperties{{
    {"friction", 5, [](Material& m) -> float& { return m.friction; }},
    {"friction_wet", 5, [](Material& m) -> float& { return m.friction_wet; }},
    {"rolling_resistance", 1, [](Material& m) -> float& { return m.rolling_resistance; }},
    {"vegetation", 1, [](Material& m) -> float& { return m.vegetation; }},
    {"soil_n", 5, [](Material& m) -> float& { return m.soil.n; }},
    {"soil_kc", 1e12, [](Material& m) -> float& { return m.soil.kc; }},
    {"soil_kphi", 1e12, [](Material& m) -> float& { return m.soil.kphi; }},
    {"soil_cohesion", 1e9, [](Material& m) -> float& { return m.soil.cohesion; }},
    {"soil_friction_angle_deg", 90, [](Material& m) -> float& { return m.soil.friction_angle; },
     std::numbers::pi / 180},
    {"soil_shear_modulus", 1, [](Material& m) -> float& { return m.soil.shear_modulus; }},
    {"soil_stiffness", 1e12, [](Material& m) -> float& { return m.soil.layer.stiffness; }, 1, 1e4},
    {"soil_damping", 1e9, [](Material& m) -> float& { return m.soil.layer.damping; }},
    {"soil_depth", kMaxSoilDepth, [](Material& m) -> float& { return m.soil.layer.depth; }},
    {"soil_wet_strength", 10, [](Material& m) -> float& { return m.soil.layer.wet_strength; }},
}};

/// The place of `name`, or the size of the table.
size_t place_of(const std::vector<Material>& materials, std::string_view name) {
  const std::string wanted = lower_case(trimmed(name));
  const auto matches = [&](const Material& m) {
    return !m.name.empty() && lower_case(m.name) == wanted;
  };
  return std::find_if(materials.begin(), materials.end(), matches) - materials.begin();
}

Material changed(Material material, const MaterialSpec& spec) {
  const float wet_share = material.friction > 0 ? material.friction_wet / material.friction : 1;
  for (const Property& property : kProperties) {
    const auto given = spec.values.find(property.key);
    if (given == spec.values.end()) continue;
    property.member(material) = static_cast<float>(given->second * property.scale);
  }
  // Otherwise a layout that lowered only the dry friction would make rain add grip.
  if (spec.values.contains("friction") && !spec.values.contains("friction_wet")) {
    material.friction_wet = material.friction * wet_share;
  }
  return material;
}

std::vector<Material> read_builtin_materials() {
  std::vector<Material> materials;
  const Setting root = parse_toml(data_files().at("materials.toml"), "data/materials.toml");
  for (const Setting& table : root.require("material").children) {
    const MaterialSpec spec = read_material(table);
    Material start;
    if (spec.like) start = materials[find_material(materials, *spec.like, spec.where)];
    start.name = spec.name;
    materials.push_back(changed(start, spec));
  }
  return materials;
}

size_t add_material(const MaterialSpec& spec, std::vector<Material>& materials) {
  if (!spec.like && !spec.values.contains("friction")) {
    throw Error(fmt::format(
        "{}: the new material \"{}\" has no friction; give it one, or like = \"gravel\" to start "
        "from another",
        spec.where, spec.name));
  }
  const size_t id = std::max<size_t>(materials.size(), UF_MATERIAL_FIRST_CUSTOM);
  if (id >= kMaxMaterials) {
    throw Error(fmt::format("{}: a layout can add at most {} materials; merge some", spec.where,
                            kMaxMaterials - UF_MATERIAL_FIRST_CUSTOM));
  }
  materials.resize(id + 1);
  materials[id] = builtin_materials()[UF_MATERIAL_ASPHALT];
  materials[id].name = spec.name;
  return id;
}

}  // namespace

const std::vector<Material>& builtin_materials() {
  static const std::vector<Material> kMaterials = read_builtin_materials();
  return kMaterials;
}

std::vector<Material> material_table(const std::vector<MaterialSpec>& specs) {
  std::vector<Material> materials = builtin_materials();
  for (const MaterialSpec& spec : specs) {
    const size_t like = spec.like ? find_material(materials, *spec.like, spec.where) : 0;
    size_t id = place_of(materials, spec.name);
    if (id == materials.size()) id = add_material(spec, materials);
    Material start = materials[spec.like ? like : id];
    start.name = materials[id].name;
    materials[id] = changed(start, spec);
  }
  return materials;
}

uint16_t find_material(const std::vector<Material>& materials, std::string_view name,
                       const std::string& where) {
  const size_t id = place_of(materials, name);
  if (id < materials.size()) return static_cast<uint16_t>(id);
  std::vector<std::string> known;
  for (const Material& material : materials) {
    if (!material.name.empty()) known.push_back(material.name);
  }
  throw Error(fmt::format("{}: no material is named \"{}\", and no [[material]] adds it; {}", where,
                          name, suggestion(name, known)));
}

MaterialSpec read_material(const Setting& table) {
  std::vector<std::string> keys{"name", "like"};
  for (const Property& property : kProperties) keys.emplace_back(property.key);
  table.allow_only(keys);
  MaterialSpec spec;
  spec.where = table.where;
  const Setting& name = table.require("name");
  spec.name = std::string(trimmed(name.text()));
  if (spec.name.size() > kMaxNameBytes) {
    name.fail(fmt::format("is longer than {} bytes; shorten it", kMaxNameBytes));
  }
  if (const Setting* like = table.find("like")) spec.like = like->text();
  for (const Property& property : kProperties) {
    if (const Setting* value = table.find(property.key)) {
      spec.values[property.key] = value->number_in(property.least, property.most);
    }
  }
  return spec;
}

}  // namespace underfoot
