// Finer zones where a raster of land cover has more borders than a page or a cell can hold.
#pragma once

#include <vector>

#include "compiler/plan/zoning.hpp"

namespace underfoot {

/// What must be added to the `others`. Most land cover needs none, because cut cells hold its
/// pixels. Throws Error if it cannot be read.
std::vector<ZoneRequest> land_cover_zones(BuildInput input, const std::vector<ZoneRequest>& others);

}  // namespace underfoot
