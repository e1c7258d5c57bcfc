// Where a VRT has tiles. GDAL reads 0 wherever it has none, unless the VRT declares a nodata.
#pragma once

#include <string>

#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot {

/// Gives `file`, a VRT that GDAL calls `name`, its `tiles`, and a `definition` by which it reads as
/// void where it has no data. Looks through the VRTs that are among its tiles. Throws Error.
void find_vrt_tiles(const std::string& name, RasterFile& file);

}  // namespace underfoot
