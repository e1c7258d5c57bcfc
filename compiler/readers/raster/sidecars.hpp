// The .prj and the world file beside a raster. GDAL looks for them only beside some formats, and
// not beside a .gz.
#pragma once

#include <string>

#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot {

/// Gives `file`, which GDAL calls `name`, the CRS and the grid that it lacks. Throws Error.
void read_sidecars(const std::string& name, RasterFile& file);

}  // namespace underfoot
