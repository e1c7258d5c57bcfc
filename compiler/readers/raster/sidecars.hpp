// The CRS and the unit of height from the files beside a raster, where GDAL does not look for them:
// it reads no .prj beside a TIFF, an XYZ file or a .gz. World files are left to GDAL.
#pragma once

#include <string>

#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot {

/// The raster's name as if it had never been through gzip.
std::filesystem::path plain_name(std::string_view name);

/// Gives `file`, which GDAL calls `name`, the CRS and the unit that it lacks. Throws Error.
void read_sidecars(const std::string& name, RasterFile& file);

}  // namespace underfoot
