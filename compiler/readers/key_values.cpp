#include "compiler/readers/key_values.hpp"

#include <fmt/core.h>

#include "base/text/strings.hpp"
#include "compiler/readers/typed_path.hpp"

namespace underfoot {

namespace fs = std::filesystem;

constexpr double kMaxCoordinate = 1e9;

const std::vector<LengthUnit>& length_units() {
  static const std::vector<LengthUnit> kUnits{{"m", 1},
                                              {"cm", 0.01},
                                              {"mm", 0.001},
                                              {"ft", 0.3048},
                                              {"us-ft", 1200.0 / 3937},
                                              {"inch", 0.0254},
                                              {"dm", 0.1},
                                              {"km", 1000},
                                              {"metre", 1},
                                              {"metres", 1},
                                              {"meter", 1},
                                              {"meters", 1},
                                              {"foot", 0.3048},
                                              {"feet", 0.3048},
                                              {"in", 0.0254},
                                              {"inches", 0.0254}};
  return kUnits;
}

fs::path read_path(const Setting& setting, const fs::path& folder) {
  const std::string text = setting.text();
  if (text.find("://") != std::string::npos || text.starts_with("/vsi")) {
    setting.fail("is not a local file; download it, and name an archive by its own path");
  }
  if (text.find_first_of("\b\f\n\r\t") != std::string::npos) {
    setting.fail("has an escape such as \\n or \\t; write / in place of \\, or use single quotes");
  }
  fs::path path = typed_path(folder, text);
  const bool has_drive = text.size() > 2 && text[1] == ':' && (text[2] == '\\' || text[2] == '/');
  if (std::error_code ignored; has_drive && !fs::exists(path, ignored)) {
    setting.fail(
        "begins with a Windows drive; copy the file here, and name it from the layout's folder");
  }
  return path;
}

std::string read_crs(const Setting& setting) {
  if (setting.kind == Setting::Kind::number || parse_number(setting.content)) {
    return fmt::format("EPSG:{}", setting.integer_in(1, 999999));
  }
  return std::string(trimmed(setting.text()));
}

double read_unit(const Setting& setting) {
  if (setting.kind == Setting::Kind::number || parse_number(setting.content)) {
    return setting.positive();
  }
  std::vector<std::string> names;
  for (const LengthUnit& unit : length_units()) names.push_back(unit.name);
  return length_units()[setting.choice(names)].metres;
}

double read_spacing(const Setting& setting) {
  setting.positive();
  return setting.number_in(1e-6, 1e6);
}

Placement read_place(const Setting& setting) {
  if (setting.kind != Setting::Kind::table && setting.content.find('=') == std::string::npos) {
    std::vector<double> v = setting.numbers(2, 4, "x, y and optionally z and yaw_deg");
    const bool has_z = v.size() > 2;
    v.resize(4);
    return {v[0], v[1], v[2], v[3], has_z};
  }
  Setting table = setting;
  table.children = setting.entries();
  table.kind = Setting::Kind::table;
  table.allow_only({"x", "y", "z", "yaw_deg"});
  const auto part = [&](const char* name) {
    const Setting* found = table.find(name);
    return found != nullptr ? found->number_in(-kMaxCoordinate, kMaxCoordinate) : 0;
  };
  return {part("x"), part("y"), part("z"), part("yaw_deg"), table.find("z") != nullptr};
}

void read_material_patterns(const Setting& setting, SourceSpec& spec) {
  for (const Setting& entry : setting.entries())
    spec.materials.emplace_back(entry.key, entry.text());
}

Box read_bounds(const Setting& setting) {
  const std::vector<double> v = setting.numbers(4, 4, "[xmin, ymin, xmax, ymax]");
  for (const Setting& item : setting.items()) item.number_in(-kMaxCoordinate, kMaxCoordinate);
  if (v[2] <= v[0] || v[3] <= v[1]) {
    setting.fail("enclose nothing; give them as [xmin, ymin, xmax, ymax]");
  }
  return {v[0], v[1], v[2], v[3]};
}

int read_band(const Setting& setting) {
  return setting.integer_in(1, 65535);
}

}  // namespace underfoot
