// Water and burns, as the page lays them over its map.
#pragma once

#include <string>

#include "compiler/readback/open_terrain.hpp"

namespace underfoot::tool {

/// Water and burns on the top surface, as RGBA from the north-west.
std::string hazard_picture(const OpenTerrain& terrain, const RasterGrid& grid);

}  // namespace underfoot::tool
