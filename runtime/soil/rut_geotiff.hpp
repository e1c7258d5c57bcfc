// Ruts as a GeoTIFF. The runtime does without GDAL, so this writes the one form that it needs: a
// tiled BigTIFF of floats, in which a block with no rut takes no room.
#pragma once

#include <optional>

#include "runtime/soil/rut_log.hpp"

namespace underfoot {

/// A pixel is centred on each node within `bounds`, or else on each that the ruts span. `crs` is as
/// in uf_info. Throws Error, and then leaves no file.
void write_rut_geotiff(const RutLog& ruts, const RutGrid& grid, const std::string& crs,
                       const std::optional<Box>& bounds, const std::filesystem::path& path);

}  // namespace underfoot
