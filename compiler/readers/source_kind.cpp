#include "compiler/readers/source_kind.hpp"

#include <algorithm>

#include "compiler/readers/course/course_source.hpp"
#include "compiler/readers/course/course_spec.hpp"
#include "compiler/readers/crg/crg_source.hpp"
#include "compiler/readers/mesh/mesh_source.hpp"
#include "compiler/readers/raster/open_raster.hpp"
#include "compiler/readers/world/world_source.hpp"

namespace underfoot {
namespace {

const std::vector<std::string> kCommonKeys{"path",    "place",    "combine",  "material",
                                           "spacing", "z_offset", "clearance"};

template <auto Open>
OpenedSource open_in_own_frame(const SourceSpec& spec, Opening& opening) {
  return {Open(spec, opening.layout, opening.materials, opening.reporter), {}};
}

/// The first that matches is the one.
const std::vector<SourceKind>& kinds() {
  static const std::vector<SourceKind> kKinds{
      {"course", course_keys(), Combine::drape,
       [](const SourceSpec& spec) { return spec.course.has_value(); }, open_course},
      {"world",
       {"bounds"},
       Combine::replace,
       [](const SourceSpec& spec) { return is_world_file(spec.path); },
       open_world},
      {"mesh",
       {"units", "z_units", "up", "include", "exclude", "materials", "max_slope"},
       Combine::add,
       [](const SourceSpec& spec) { return is_mesh_file(spec.path); },
       open_in_own_frame<open_mesh>},
      {"road",
       {},
       Combine::replace,
       [](const SourceSpec& spec) { return is_road_file(spec.path); },
       open_in_own_frame<open_road>},
      {"raster",
       {"crs", "units", "z_units", "nodata", "band", "size", "z_range"},
       Combine::replace,
       [](const SourceSpec&) { return true; },
       open_raster},
  };
  return kKinds;
}

bool has(const std::vector<std::string>& keys, const std::string& key) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

}  // namespace

bool SourceKind::takes(const std::string& key) const {
  return has(kCommonKeys, key) || has(keys, key);
}

const SourceKind& kind_of(const SourceSpec& spec) {
  return *std::find_if(kinds().begin(), kinds().end(),
                       [&](const SourceKind& kind) { return kind.matches(spec); });
}

std::string name_of(const SourceSpec& spec) {
  return spec.course ? spec.course->kind : spec.path.filename().string();
}

const std::vector<std::string>& source_keys() {
  static const std::vector<std::string> kKeys = [] {
    std::vector<std::string> keys = kCommonKeys;
    for (const SourceKind& kind : kinds()) {
      for (const std::string& key : kind.keys) {
        if (!has(keys, key)) keys.push_back(key);
      }
    }
    return keys;
  }();
  return kKeys;
}

}  // namespace underfoot
