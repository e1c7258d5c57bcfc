#include "compiler/layout/layout_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text/line_reader.hpp"
#include "base/text/text_file.hpp"
#include "compiler/layout/layout_keys.hpp"
#include "compiler/readers/course/course_spec.hpp"
#include "compiler/readers/landcover/legend.hpp"
#include "compiler/readers/materials.hpp"
#include "compiler/readers/source_kind.hpp"
#include "compiler/readers/typed_path.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxBand = 65535;
constexpr double kMaxCoordinate = 1e9;

const std::vector<std::string> kPlainKeys{"crs",       "spacing",     "origin",    "surface",
                                          "tolerance", "min_spacing", "max_slope", "clearance"};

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
    v.resize(4);
    return {v[0], v[1], v[2], v[3]};
  }
  Setting table = setting;
  table.children = setting.entries();
  table.kind = Setting::Kind::table;
  table.allow_only({"x", "y", "z", "yaw_deg"});
  const auto part = [&](const char* name) {
    const Setting* found = table.find(name);
    return found != nullptr ? found->number_in(-kMaxCoordinate, kMaxCoordinate) : 0;
  };
  return {part("x"), part("y"), part("z"), part("yaw_deg")};
}

std::vector<std::string> read_patterns(const Setting& setting) {
  if (setting.kind == Setting::Kind::text) return {setting.text()};
  std::vector<std::string> patterns;
  for (const Setting& item : setting.items()) patterns.push_back(item.text());
  return patterns;
}

std::array<double, 2> read_size(const Setting& setting) {
  const std::vector<double> v = setting.numbers(1, 2, "[width, height] in metres");
  for (const Setting& item : setting.items()) item.positive();
  return {v.front(), v.back()};
}

std::array<double, 2> read_z_range(const Setting& setting) {
  const std::vector<double> v = setting.numbers(2, 2, "[height of black, height of white]");
  return {v[0], v[1]};
}

Box read_bounds(const Setting& setting) {
  const std::vector<double> v = setting.numbers(4, 4, "[xmin, ymin, xmax, ymax]");
  for (const Setting& item : setting.items()) item.number_in(-kMaxCoordinate, kMaxCoordinate);
  if (v[2] <= v[0] || v[3] <= v[1]) {
    setting.fail("enclose nothing; give them as [xmin, ymin, xmax, ymax]");
  }
  return {v[0], v[1], v[2], v[3]};
}

void set_source_key(const Setting& s, SourceSpec& source) {
  if (s.key == "place") source.place = read_place(s);
  if (s.key == "combine") source.combine = static_cast<Combine>(s.choice(kCombineNames));
  if (s.key == "material") source.material = s.text();
  if (s.key == "spacing") source.spacing = read_spacing(s);
  if (s.key == "units") source.units = read_unit(s);
  if (s.key == "z_units") source.z_units = read_unit(s);
  if (s.key == "z_offset") source.z_offset = s.number();
  if (s.key == "crs") source.crs = read_crs(s);
  if (s.key == "nodata") source.nodata = s.any_number();
  if (s.key == "band") source.band = s.integer_in(1, kMaxBand);
  if (s.key == "size") source.size = read_size(s);
  if (s.key == "z_range") source.z_range = read_z_range(s);
  if (s.key == "up") source.up = "xyz"[s.choice({"x", "y", "z"})];
  if (s.key == "include") source.include = read_patterns(s);
  if (s.key == "exclude") source.exclude = read_patterns(s);
  if (s.key == "max_slope") source.max_slope = s.number_in(0, 90);
  if (s.key == "clearance") source.clearance = s.positive();
  if (s.key == "bounds") source.bounds = read_bounds(s);
  if (s.key == "materials") {
    for (const Setting& entry : s.entries()) source.materials.emplace_back(entry.key, entry.text());
  }
}

SourceSpec read_source(const Setting& table, const fs::path& folder) {
  table.allow_only(source_keys());
  SourceSpec source;
  source.where = table.where;
  if (table.find("course") != nullptr) {
    source.course = read_course(table);
  } else {
    source.path = read_path(table.require("path"), folder);
  }
  const SourceKind& kind = kind_of(source);
  for (const Setting& setting : table.children) {
    if (!kind.takes(setting.key)) {
      setting.fail(fmt::format("does not apply to {}, which is a {}; leave it out", name_of(source),
                               kind.name));
    }
    set_source_key(setting, source);
  }
  return source;
}

void read_legend(const Setting& setting, LandCoverSpec& cover) {
  if (setting.kind == Setting::Kind::text && setting.content.find('=') == std::string::npos) {
    const std::vector<std::string> names = legend_names();
    cover.legend = names[setting.choice(names)];
    return;
  }
  for (const Setting& entry : setting.entries()) cover.classes[entry.key] = entry.text();
  if (cover.classes.empty()) setting.fail("is empty; write it as { 1 = \"asphalt\" }");
}

LandCoverSpec read_land_cover(const Setting& table, const fs::path& folder) {
  table.allow_only({"path", "legend", "field", "layer", "material", "crs", "band"});
  LandCoverSpec cover;
  cover.where = table.where;
  cover.path = read_path(table.require("path"), folder);
  for (const Setting& s : table.children) {
    if (s.key == "legend") read_legend(s, cover);
    if (s.key == "field") cover.field = s.text();
    if (s.key == "layer") cover.layer = s.text();
    if (s.key == "material") cover.material = s.text();
    if (s.key == "crs") cover.crs = read_crs(s);
    if (s.key == "band") cover.band = s.integer_in(1, kMaxBand);
  }
  if (cover.material && (cover.field || table.find("legend") != nullptr)) {
    table.fail("has one material, and also a field or legend that would choose it; keep one");
  }
  return cover;
}

RiverSpec read_river(const Setting& table, const fs::path& folder) {
  table.allow_only({"path", "layer", "crs"});
  RiverSpec river;
  river.where = table.where;
  river.path = read_path(table.require("path"), folder);
  if (const Setting* layer = table.find("layer")) river.layer = layer->text();
  if (const Setting* crs = table.find("crs")) river.crs = read_crs(*crs);
  return river;
}

ZoneSpec read_zone(const Setting& table) {
  table.allow_only({"name", "bounds", "spacing"});
  ZoneSpec zone;
  zone.where = table.where;
  if (const Setting* name = table.find("name")) zone.name = name->text();
  zone.bounds = read_bounds(table.require("bounds"));
  zone.spacing = read_spacing(table.require("spacing"));
  return zone;
}

void read_hazards(const Setting& table, Layout& layout) {
  table.allow_only({"enabled", "spacing", "drainage", "catchment_km2"});
  if (const Setting* enabled = table.find("enabled")) layout.hazards = enabled->boolean();
  if (const Setting* leaf = table.find("spacing")) layout.hazard_spacing = read_spacing(*leaf);
  if (const Setting* drainage = table.find("drainage")) layout.drainage = drainage->boolean();
  if (const Setting* area = table.find("catchment_km2")) layout.catchment_km2 = area->positive();
}

/// A key that is added at the end of a file falls into the last table.
void refuse_stray_plain_keys(const Setting& table, const std::vector<std::string>& own) {
  for (const Setting& setting : table.children) {
    if (std::count(kPlainKeys.begin(), kPlainKeys.end(), setting.key) > 0 &&
        std::count(own.begin(), own.end(), setting.key) == 0) {
      setting.fail(
          fmt::format("is a key of the whole layout, not of a {}; move it above the "
                      "first table",
                      table.key));
    }
  }
}

void add_table(const Setting& table, const fs::path& folder, Layout& layout) {
  refuse_stray_plain_keys(table, source_keys());
  if (table.key == "source") layout.sources.push_back(read_source(table, folder));
  if (table.key == "landcover") layout.landcover.push_back(read_land_cover(table, folder));
  if (table.key == "material") layout.materials.push_back(read_material(table));
  if (table.key == "river") layout.rivers.push_back(read_river(table, folder));
  if (table.key == "zone") layout.zones.push_back(read_zone(table));
  if (table.key == "hazards") read_hazards(table, layout);
}

}  // namespace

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

void set_layout_key(const Setting& s, Layout& layout) {
  if (s.key == "crs") layout.crs = read_crs(s);
  if (s.key == "spacing") layout.spacing = read_spacing(s);
  if (s.key == "surface") layout.surface = static_cast<SurfaceKind>(s.choice(kSurfaceNames));
  if (s.key == "tolerance") layout.tolerance = s.positive();
  if (s.key == "min_spacing") layout.min_spacing = read_spacing(s);
  if (s.key == "max_slope") layout.max_slope = s.number_in(0, 90);
  if (s.key == "clearance") layout.clearance = s.positive();
  if (s.key == "hazard_spacing") layout.hazard_spacing = read_spacing(s);
  if (s.key == "origin") {
    const std::vector<double> v = s.numbers(2, 3, "[x, y, z]");
    layout.origin = {v[0], v[1], v.size() > 2 ? v[2] : 0};
  }
}

Layout layout_from(const Setting& root, const fs::path& file, const fs::path& folder) {
  std::vector<std::string> known = kPlainKeys;
  known.insert(known.end(), {"source", "landcover", "material", "river", "zone", "hazards"});
  root.allow_only(known);
  Layout layout;
  layout.file = file;
  for (const Setting& setting : root.children) {
    if (std::count(kPlainKeys.begin(), kPlainKeys.end(), setting.key) > 0) {
      set_layout_key(setting, layout);
    } else if (setting.kind == Setting::Kind::list) {
      for (const Setting& table : setting.children) add_table(table, folder, layout);
    } else {
      add_table(setting, folder, layout);
    }
  }
  return layout;
}

void check_layout_size(std::string_view text, const fs::path& path) {
  if (text.size() > kMaxLayoutBytes) {
    throw Error(fmt::format("{}: is larger than the limit of {}; use fewer zones", path.string(),
                            size_text(kMaxLayoutBytes)));
  }
}

Layout parse_layout(std::string_view text, const fs::path& path) {
  check_layout_size(text, path);
  return layout_from(parse_toml(decode_text(text, path), path), path, path.parent_path());
}

Layout read_layout(const fs::path& path) {
  return parse_layout(read_text_file(path, kMaxLayoutBytes), path);
}

}  // namespace underfoot
