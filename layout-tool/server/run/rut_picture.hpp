// A server's ruts, as the page lays them over its map.
#pragma once

#include <string>

#include "compiler/readback/raster_grid.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::tool {

/// The depth of the deepest rut in each pixel, as floats, so that a rut shows however narrow it is.
/// It takes no cursor. Throws Error or uf::Error.
std::string rut_picture(const uf::Terrain& served, const RasterGrid& grid);

}  // namespace underfoot::tool
