// A layout: the user's description of a terrain, as its file or the command line gave it.
#pragma once

#include <optional>
#include <vector>

#include "compiler/readers/specs.hpp"
#include "compiler/source/build_input.hpp"

namespace underfoot {

struct Layout : TerrainSettings {
  std::optional<double> spacing;
  std::vector<SourceSpec> sources;
  std::vector<LandCoverSpec> landcover;
  std::vector<MaterialSpec> materials;
  std::vector<RiverSpec> rivers;
  /// Each material that a key names, after the place of that key.
  std::vector<std::pair<std::string, std::string>> named_materials;

  // [hazards]
  bool hazards = true;   ///< Its key is `enabled`.
  bool drainage = true;  ///< Without a [[river]], rivers come from drainage.
  std::optional<double> hazard_spacing, catchment_km2;
};

}  // namespace underfoot
