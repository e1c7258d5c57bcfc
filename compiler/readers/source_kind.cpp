#include "compiler/readers/source_kind.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "compiler/readers/cloud/open_cloud.hpp"
#include "compiler/readers/course/course_source.hpp"
#include "compiler/readers/course/course_spec.hpp"
#include "compiler/readers/crg/crg_source.hpp"
#include "compiler/readers/mesh/mesh_source.hpp"
#include "compiler/readers/opendrive/opendrive_source.hpp"
#include "compiler/readers/raster/open_raster.hpp"
#include "compiler/readers/raster/text_grids.hpp"
#include "compiler/readers/world/world_source.hpp"

namespace underfoot {
namespace {

double read_side_slope(const Setting& value) {
  try {
    return value.number_in(5, 85);
  } catch (const Error&) {
    value.fail("must be an angle in degrees, from 5 to 85; for a slope of 1 in 2, write 26.6");
  }
}

const std::vector<SourceKey> kCommonKeys{
    {"path"},
    {"place", [](const Setting& value, SourceSpec& spec) { spec.place = read_place(value); }},
    {"combine",
     [](const Setting& value, SourceSpec& spec) {
       spec.combine = static_cast<Combine>(value.choice(kCombineNames));
     }},
    {"material", [](const Setting& value, SourceSpec& spec) { spec.material = value.text(); }},
    {"spacing", [](const Setting& value, SourceSpec& spec) { spec.spacing = read_spacing(value); }},
    {"z_offset", [](const Setting& value, SourceSpec& spec) { spec.z_offset = value.number(); }},
    {"clearance",
     [](const Setting& value, SourceSpec& spec) { spec.clearance = value.positive(); }},
    {"side_slope",
     [](const Setting& value, SourceSpec& spec) { spec.side_slope = read_side_slope(value); }},
    {"max_fill",
     [](const Setting& value, SourceSpec& spec) { spec.max_fill = value.number_in(0, 1000); }},
    {"smoothing",
     [](const Setting& value, SourceSpec& spec) { spec.smoothing = value.number_in(5, 2000); }},
};

/// read_course() reads them all together, because their meaning depends on the kind of course.
std::vector<SourceKey> keys_of_courses() {
  std::vector<SourceKey> keys;
  for (const std::string& name : course_keys()) keys.push_back({name});
  return keys;
}

template <auto Open>
OpenedSource open_in_own_frame(const SourceSpec& spec, Opening& opening) {
  return {Open(spec, opening.settings, opening.materials, opening.reporter), {}};
}

bool may_name_points(const std::filesystem::path& path) {
  return has_xyz_extension(path.string()) || path.string().ends_with('*');
}

/// Text is a cloud if it has a cloud's keys. Without them, only its points can tell.
bool is_cloud(const SourceSpec& spec) {
  return is_las_name(spec.path) ||
         (may_name_points(spec.path) && (spec.ground || spec.max_edge || spec.bounds));
}

OpenedSource open_raster_or_cloud(const SourceSpec& spec, Opening& opening) {
  try {
    return open_raster(spec, opening);
  } catch (const ScatteredPoints&) {
    return open_cloud(spec, opening);
  }
}

/// The first that matches is the one.
const std::vector<SourceKind>& kinds() {
  static const std::vector<SourceKind> kKinds{
      {"course", keys_of_courses(), Combine::drape,
       [](const SourceSpec& spec) { return spec.course.has_value(); }, open_course},
      {"world", world_keys(), Combine::replace,
       [](const SourceSpec& spec) { return is_world_file(spec.path); }, open_world},
      {"mesh", mesh_keys(), Combine::add,
       [](const SourceSpec& spec) { return is_mesh_file(spec.path); },
       open_in_own_frame<open_mesh>},
      {"road",
       {},
       Combine::replace,
       [](const SourceSpec& spec) { return is_road_file(spec.path); },
       open_road},
      {"network", opendrive_keys(), Combine::grade,
       [](const SourceSpec& spec) { return is_opendrive_file(spec.path); }, open_opendrive},
      {"cloud", cloud_keys(), Combine::replace, is_cloud, open_cloud},
      {"raster", raster_keys(), Combine::replace, [](const SourceSpec&) { return true; },
       open_raster_or_cloud},
  };
  return kKinds;
}

/// Null if a source of this kind takes no such key.
const SourceKey* find_key(const SourceKind& kind, const std::string& name) {
  for (const auto* keys : {&kCommonKeys, &kind.keys}) {
    const auto found = std::ranges::find(*keys, name, &SourceKey::name);
    if (found != keys->end()) return &*found;
  }
  return nullptr;
}

}  // namespace

const SourceKind& kind_of(const SourceSpec& spec) {
  return *std::find_if(kinds().begin(), kinds().end(),
                       [&](const SourceKind& kind) { return kind.matches(spec); });
}

std::string name_of(const SourceSpec& spec) {
  return spec.course ? spec.course->kind : spec.path.filename().string();
}

const std::vector<std::string>& source_keys() {
  static const std::vector<std::string> kKeys = [] {
    std::vector<std::string> keys;
    const auto add = [&](const SourceKey& key) {
      if (std::ranges::count(keys, key.name) == 0) keys.push_back(key.name);
    };
    std::ranges::for_each(kCommonKeys, add);
    for (const SourceKind& kind : kinds()) std::ranges::for_each(kind.keys, add);
    return keys;
  }();
  return kKeys;
}

SourceSpec read_source(const Setting& table, const std::filesystem::path& folder) {
  table.allow_only(source_keys());
  SourceSpec source;
  source.where = table.where;
  if (table.find("course") != nullptr) {
    source.course = read_course(table);
  } else {
    source.path = read_path(table.require("path"), folder);
  }
  if (may_name_points(source.path)) {
    for (const SourceKey& key : cloud_keys()) {
      if (const Setting* given = table.find(key.name)) key.read(*given, source);
    }
  }
  const SourceKind& kind = kind_of(source);
  for (const Setting& setting : table.children) {
    const SourceKey* key = find_key(kind, setting.key);
    if (key == nullptr) {
      setting.fail(fmt::format("does not apply to {}, which is a {}; leave it out", name_of(source),
                               kind.name));
    }
    if (key->read != nullptr) key->read(setting, source);
  }
  const Combine how = source.combine.value_or(kind.combine);
  for (const std::string name : {"side_slope", "max_fill", "smoothing"}) {
    const Setting* given = table.find(name);
    if (given == nullptr || how == Combine::follow) continue;
    if (name == "smoothing") given->fail("applies only with combine = \"follow\"");
    if (how != Combine::grade) given->fail("applies only with combine = \"grade\" or \"follow\"");
  }
  return source;
}

}  // namespace underfoot
