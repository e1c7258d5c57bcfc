#include "compiler/layout/layout_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text/line_reader.hpp"
#include "base/text/strings.hpp"
#include "compiler/layout/layout_keys.hpp"
#include "compiler/readers/key_values.hpp"
#include "compiler/readers/landcover/cover_keys.hpp"
#include "compiler/readers/materials.hpp"
#include "compiler/readers/source_kind.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

const std::vector<std::string> kPlainKeys{"crs",       "spacing",     "origin",    "surface",
                                          "tolerance", "min_spacing", "max_slope", "clearance"};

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

/// TOML puts a key that is added at the end of a file into the last table, which is seldom meant.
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

void note_named_materials(const Setting& table, Layout& layout) {
  for (const Setting& setting : table.children) {
    if (setting.key == "material")
      layout.named_materials.emplace_back(setting.where, setting.text());
    if (setting.key != "materials" && setting.key != "legend") continue;
    for (const Setting& entry : setting.children) {
      if (entry.kind == Setting::Kind::text)
        layout.named_materials.emplace_back(entry.where, entry.text());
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
  note_named_materials(table, layout);
}

}  // namespace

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
