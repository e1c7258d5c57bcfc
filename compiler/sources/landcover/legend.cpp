#include "compiler/sources/landcover/legend.hpp"

#include <fmt/core.h>

#include "compiler/data_files.hpp"
#include "compiler/geo/text_file.hpp"
#include "compiler/layout/setting.hpp"
#include "compiler/sources/materials.hpp"

namespace underfoot {
namespace {

constexpr double kHighestOldLandfireCode = 172;

std::string class_key(const std::string& name) {
  const std::optional<double> number = parse_number(name);
  return number ? fmt::format("{}", *number) : lower_case(trimmed(name));
}

void add_builtin(const std::string& name, const std::vector<Material>& materials,
                 std::map<std::string, Cover>& classes) {
  const std::string file = "legends/" + name + ".toml";
  const Setting root = parse_toml(data_files().at(file), "data/" + file);
  if (const Setting* base = root.find("extends")) add_builtin(base->text(), materials, classes);
  for (const Setting& row : root.require("classes").children) {
    const std::vector<double> codes = row.require("code").numbers(1, 2, "[first, last]");
    Cover cover;
    if (const Setting* material = row.find("material")) {
      cover.material = find_material(materials, material->text(), row.where);
    }
    std::vector<double> density{cover.vegetation};
    if (const Setting* given = row.find("density")) density = given->numbers(1, 2, "[first, last]");
    const int steps = static_cast<int>(codes.back() - codes.front());
    for (int step = 0; step <= steps; ++step) {
      const double along = steps == 0 ? 0 : static_cast<double>(step) / steps;
      cover.vegetation = static_cast<float>(std::lerp(density.front(), density.back(), along));
      classes[fmt::format("{}", codes.front() + step)] = cover;
    }
  }
}

}  // namespace

Legend::Legend(const LandCoverSpec& spec, const std::vector<Material>& materials,
               double highest_code) {
  const auto cover_of = [&](const std::string& material) {
    const uint16_t id = find_material(materials, material, spec.where);
    return Cover{id, materials[id].vegetation};
  };
  if (spec.material) {
    everywhere_ = cover_of(*spec.material);
  } else if (spec.legend) {
    name_ = *spec.legend;
    if (name_ == "landfire-evc") {
      name_ += highest_code > kHighestOldLandfireCode ? "-current" : "-old";
    }
    add_builtin(name_, materials, classes_);
  } else if (!spec.classes.empty()) {
    for (const auto& [name, material] : spec.classes)
      classes_[class_key(name)] = cover_of(material);
  } else {
    for (const Material& material : materials) {
      if (!material.name.empty()) classes_[class_key(material.name)] = cover_of(material.name);
    }
  }
}

std::optional<Cover> Legend::find(const std::string& name) const {
  const auto found = classes_.find(class_key(name));
  return found == classes_.end() ? everywhere_ : found->second;
}

std::vector<std::string> legend_names() {
  return {"nlcd",        "worldcover", "landfire-evc", "landfire-evc-old", "landfire-evc-current",
          "canopy-cover"};
}

}  // namespace underfoot
