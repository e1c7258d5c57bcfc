// What an OpenCRG road or a course is made of when the layout does not say.
#pragma once

#include <vector>

#include "compiler/readers/source_kind.hpp"

namespace underfoot {

/// The `sources`, with asphalt for each such road that has no `material`. A course that is draped
/// on earlier ground only roughens it, and keeps its material. If there is nothing but roads, land
/// cover can only be meant for them, so asphalt becomes the opening's bare material instead.
std::vector<SourceSpec> with_road_materials(std::vector<SourceSpec> sources, bool has_land_cover,
                                            Opening& opening);

}  // namespace underfoot
