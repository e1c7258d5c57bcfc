#include "compiler/readers/landcover/legend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/settings/setting.hpp"
#include "base/text/strings.hpp"
#include "compiler/readers/data_files.hpp"
#include "compiler/readers/materials.hpp"

namespace underfoot {
namespace {

using Legend = std::map<std::string, Cover>;

constexpr size_t kClassesToName = 8;

std::string class_key(const std::string& name) {
  const std::optional<double> number = parse_number(name);
  return number ? fmt::format("{}", *number) : lower_case(trimmed(name));
}

void add_builtin(const std::string& name, const std::vector<Material>& materials, Legend& classes) {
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

Cover cover_of(const std::string& material, const std::vector<Material>& materials,
               const std::string& where) {
  const uint16_t id = find_material(materials, material, where);
  return {id, materials[id].vegetation};
}

/// The two LANDFIRE legends share codes, so only a code that the old one lacks tells them apart.
Legend landfire_legend(const std::vector<std::string>& classes, const LandCoverSpec& spec,
                       const std::vector<Material>& materials, Reporter& reporter) {
  Legend old, current;
  add_builtin("landfire-evc-old", materials, old);
  add_builtin("landfire-evc-current", materials, current);
  const bool is_current = std::any_of(classes.begin(), classes.end(), [&](const std::string& c) {
    return current.contains(class_key(c)) && !old.contains(class_key(c));
  });
  reporter.note(fmt::format("{}: its codes are read as landfire-evc-{}; set legend if they are not",
                            spec.path.string(), is_current ? "current" : "old"));
  return is_current ? current : old;
}

Legend legend_for(const std::vector<std::string>& classes, const LandCoverSpec& spec,
                  const std::vector<Material>& materials, Reporter& reporter) {
  if (spec.legend == "landfire-evc") return landfire_legend(classes, spec, materials, reporter);
  Legend legend;
  if (spec.legend) add_builtin(*spec.legend, materials, legend);
  for (const auto& [name, material] : spec.classes) {
    legend[class_key(name)] = cover_of(material, materials, spec.where);
  }
  if (!legend.empty()) return legend;
  for (const Material& m : materials) {
    if (!m.name.empty()) legend[class_key(m.name)] = cover_of(m.name, materials, spec.where);
  }
  return legend;
}

void report_unknown_classes(const LandCoverSpec& spec, const std::vector<std::string>& unknown,
                            bool any_known, Reporter& reporter) {
  if (unknown.empty()) return;
  std::string list;
  for (size_t i = 0; i < std::min(unknown.size(), kClassesToName); ++i) {
    list += (i == 0 ? "" : ", ") + unknown[i];
  }
  if (unknown.size() > kClassesToName) {
    list += fmt::format(" and {} more", unknown.size() - kClassesToName);
  }
  const std::string start = fmt::format("{}: the legend has no material for the class{} {}",
                                        spec.path.string(), unknown.size() > 1 ? "es" : "", list);
  if (!any_known && spec.classes.empty()) {
    throw Error(start + "; name the right legend, or write one as { 1 = \"asphalt\" }");
  }
  reporter.warn(start + ", so earlier layers or dirt show there; write a legend that has them");
}

}  // namespace

std::vector<Cover> covers_of(const std::vector<std::string>& classes, const LandCoverSpec& spec,
                             const std::vector<Material>& materials, Reporter& reporter) {
  std::vector<Cover> covers(classes.size());
  if (spec.material) {
    covers.assign(classes.size(), cover_of(*spec.material, materials, spec.where));
    return covers;
  }
  const Legend legend = legend_for(classes, spec, materials, reporter);
  std::set<std::string> seen;
  std::vector<std::string> unknown;
  bool any_known = false;
  for (size_t i = 0; i < classes.size(); ++i) {
    const auto found = legend.find(class_key(classes[i]));
    if (found != legend.end()) {
      covers[i] = found->second;
      any_known = true;
    } else if (seen.insert(classes[i]).second) {
      unknown.push_back(classes[i]);
    }
  }
  report_unknown_classes(spec, unknown, any_known, reporter);
  return covers;
}

std::vector<std::string> legend_names() {
  return {"nlcd",        "worldcover", "landfire-evc", "landfire-evc-old", "landfire-evc-current",
          "canopy-cover"};
}

}  // namespace underfoot
