#include "compiler/sources/source_kind.hpp"

#include <algorithm>

namespace underfoot {
namespace {

const std::vector<std::string> kCommonKeys{"path",    "place",    "combine",  "material",
                                           "spacing", "z_offset", "clearance"};

/// The first that matches is the one.
const std::vector<SourceKind>& kinds() {
  static const std::vector<SourceKind> kKinds{
      {"raster",
       {"crs", "units", "z_units", "nodata", "band", "size", "z_range"},
       Combine::replace,
       [](const SourceSpec&) { return true; }},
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
