// Floods and fires, as the bands of a GeoTIFF and on a picture.
#pragma once

#include <vector>

#include "compiler/export/export.hpp"
#include "compiler/readback/open_terrain.hpp"
#include "compiler/readback/raster_files.hpp"

namespace underfoot {

/// Brings the terrain to the state that the options' events or server give. Throws Error.
uf_hazards apply_events(const OpenTerrain& terrain, const ExportOptions& options);

/// "water_depth", in metres, and "burned", 1 or 0. `terrain` must outlive them.
std::vector<RasterBand> hazard_bands(const OpenTerrain& terrain);

/// Colours the water by its depth and the burned ground, and adds their legend.
void draw_hazards(Image& image, const OpenTerrain& terrain, const RasterGrid& grid);

}  // namespace underfoot
