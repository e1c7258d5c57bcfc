#include "compiler/readers/road_materials.hpp"

#include <underfoot/underfoot.h>

#include <algorithm>

#include "compiler/readers/crg/crg_source.hpp"

namespace underfoot {

std::vector<SourceSpec> with_road_materials(std::vector<SourceSpec> sources, bool has_land_cover,
                                            Opening& opening) {
  const auto is_road = [](const SourceSpec& spec) {
    return spec.course || is_road_file(spec.path);
  };
  if (has_land_cover && std::ranges::all_of(sources, is_road)) {
    opening.bare_material = UF_MATERIAL_ASPHALT;
    return sources;
  }
  for (SourceSpec& spec : sources) {
    const bool roughens_ground = spec.course && &spec != &sources.front() &&
                                 spec.combine.value_or(kind_of(spec).combine) == Combine::drape;
    if (is_road(spec) && !spec.material && !roughens_ground) spec.material = "asphalt";
  }
  return sources;
}

}  // namespace underfoot
