// The command line's INPUT and its flags, read as the layout that they stand for.
#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggestion.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/layout/layout_keys.hpp"

namespace underfoot {
namespace {

std::string flag_name(std::string key) {
  std::replace(key.begin(), key.end(), '_', '-');
  return "--" + key;
}

const InputKey& input_key(const std::string& name) {
  std::vector<std::string> known;
  for (const InputKey& key : input_keys()) {
    if (flag_name(key.name) == flag_name(name)) return key;
    known.push_back(flag_name(key.name));
  }
  throw Error(
      fmt::format("{}: unknown flag; {}", flag_name(name), suggestion(flag_name(name), known)));
}

Setting table_setting(const std::string& where, const std::string& key) {
  return {where, key, Setting::Kind::table, 0, "", {}};
}

/// A repeated flag adds to a list, and replaces anything else.
void add_to(Setting& table, Setting flag) {
  if (flag.key == "include" || flag.key == "exclude" || flag.key == "materials") {
    flag.children = flag.items();
    flag.kind = Setting::Kind::list;
    if (const Setting* earlier = table.find(flag.key)) {
      flag.children.insert(flag.children.begin(), earlier->children.begin(),
                           earlier->children.end());
    }
  }
  std::erase_if(table.children, [&](const Setting& other) { return other.key == flag.key; });
  table.children.push_back(std::move(flag));
}

Layout single_source(const std::filesystem::path& path, const std::vector<Setting>& flags) {
  Setting source = table_setting(path, "source");
  Setting cover = table_setting("--landcover", "landcover");
  add_to(source, text_setting(path, "path", path));
  Setting river = table_setting("--river", "river");
  Setting ground = table_setting("--onto", "source");
  for (Setting flag : flags) {
    if (flag.key == "river" || flag.key == "onto") {
      add_to(flag.key == "river" ? river : ground, text_setting(flag.where, "path", flag.content));
      continue;
    }
    const bool for_cover = flag.key == "landcover" || flag.key == "legend" || flag.key == "field";
    if (flag.key == "landcover") flag.key = "path";
    if (flag.key == "source_crs") flag.key = "crs";
    add_to(for_cover ? cover : source, std::move(flag));
  }
  Setting root = table_setting(path, "");
  if (!ground.children.empty()) root.children.push_back(std::move(ground));
  root.children.push_back(std::move(source));
  if (!cover.children.empty()) {
    if (cover.find("path") == nullptr)
      cover.children[0].fail("needs land cover; add --landcover FILE");
    root.children.push_back(std::move(cover));
  }
  if (!river.children.empty()) root.children.push_back(std::move(river));
  return layout_from(root, path, "");
}

}  // namespace

const std::vector<InputKey>& input_keys() {
  static const std::vector<InputKey> kKeys{
      {"spacing", "M", "Distance between posts; default the first source's own", true},
      {"tolerance", "M", "Let the scanner choose zones that hold this height error", true},
      {"min_spacing", "M", "The finest spacing that the scanner may choose", true},
      {"surface", "linear|smooth", "Bilinear through the posts, or with a continuous normal", true},
      {"crs", "CRS", "The database's CRS, such as EPSG:26911; a source with none is in it", true},
      {"origin", "X,Y[,Z]", "The local frame that adapters use", true},
      {"max_slope", "DEG", "The steepest mesh face that is kept; default 60", true},
      {"clearance", "M", "The free height that a surface needs above it; default 1", true},
      {"hazard_spacing", "M", "The side of the hazard tree's leaves; default the spacing", true},
      {"source_crs", "CRS", "The CRS that the source is in, if it names none or a wrong one"},
      {"units", "UNIT", "m, cm, mm, ft, us-ft or inch, for a mesh, or a source with no CRS"},
      {"z_units", "UNIT", "The unit of the heights"},
      {"z_offset", "M", "Added to every height"},
      {"nodata", "VALUE", "The raster value that marks a void"},
      {"band", "N", "The raster band that holds the heights, from 1"},
      {"size", "W,H", "Metres from an image's first pixel centre to its last"},
      {"z_range", "LOW,HIGH", "The heights of an image's black and white"},
      {"z_limits", "LOW,HIGH", "The lowest and highest ground; a raster's other heights are voids"},
      {"pixels", "W,H", "The columns and rows of a .r16 or .raw height map; default a square"},
      {"byte_order", "little|big", "Of a .r16 or .raw height map; default little"},
      {"encoding", "terrain-rgb|terrarium", "How a raster's colours stand for heights"},
      {"ground", "classes|filter|all", "Which points of a cloud are ground; default its classes"},
      {"max_edge", "M", "A wider gap between a cloud's ground points is a void; default 50"},
      {"up", "x|y|z", "The mesh's up axis"},
      {"include", "PATTERNS", "Keep only these objects, groups and materials of the mesh"},
      {"exclude", "PATTERNS", "Drop these objects, groups and materials of the mesh"},
      {"materials", "PATTERN=NAME,...", "Materials for the file's own, such as 'Road*=asphalt'"},
      {"material", "NAME", "One material for the whole source"},
      {"place", "X,Y[,Z[,YAW_DEG]]", "Turn the source about its origin, then move that here"},
      {"onto", "FILE", "The ground that the source is laid on, such as a DEM"},
      {"combine", "WAY", "How it meets --onto: replace, add, drape, tunnel, grade or follow"},
      {"side_slope", "DEG", "Of the cuttings and embankments of grade and follow; default 27"},
      {"max_fill", "M", "A graded road that is higher above the ground is a deck; default 12"},
      {"smoothing", "M", "How far along the road follow smooths the ground; default 50"},
      {"landcover", "FILE", "A raster of classes, or polygons, that gives the materials"},
      {"legend", "LEGEND", "nlcd, worldcover, landfire-evc, or CODE=NAME,... for --landcover"},
      {"field", "NAME", "The field of the --landcover polygons that gives their class"},
      {"river", "FILE", "Lines, polygons or a mask of the rivers; default from drainage"},
  };
  return kKeys;
}

Layout read_input(const std::filesystem::path& path, const InputFlags& flags) {
  std::vector<Setting> of_layout, of_source;
  for (const auto& [name, value] : flags) {
    const InputKey& key = input_key(name);
    (key.for_layouts ? of_layout : of_source)
        .push_back(text_setting(flag_name(name), key.name, value));
  }
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".ufdb") {
    throw Error(path.string() + ": is a compiled database; give a layout or a source file");
  }
  // Notepad adds .txt to a name.
  const bool is_layout = extension == ".toml" || lower_case(path.string()).ends_with(".toml.txt");
  if (is_layout && !of_source.empty()) {
    throw Error(fmt::format("{}: {} is for a single source file; set it in the layout instead",
                            path.string(), of_source.front().where));
  }
  Layout layout = is_layout ? read_layout(path) : single_source(path, of_source);
  for (const Setting& flag : of_layout) set_layout_key(flag, layout);
  return layout;
}

}  // namespace underfoot
