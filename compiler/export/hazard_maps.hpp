// The events that an export shows, and their floods and fires on a picture.
#pragma once

#include "compiler/export/export.hpp"
#include "compiler/readback/image.hpp"
#include "compiler/readback/open_terrain.hpp"

namespace underfoot {

/// Brings the terrain to the state that the options' events or server give. Throws Error.
uf_hazards apply_events(const OpenTerrain& terrain, const ExportOptions& options);

/// Colours the water by its depth and the burned ground, and adds their legend.
void draw_hazards(Image& image, const OpenTerrain& terrain, const RasterGrid& grid);

}  // namespace underfoot
