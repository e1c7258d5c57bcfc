// A raster as a source: the bilinear surface through its pixel centres.
#pragma once

#include <memory>

#include "compiler/geo/grid_map.hpp"
#include "compiler/readers/raster/height_grid.hpp"
#include "compiler/source/source.hpp"

namespace underfoot {

/// `heights` is filled, and has a cell. `spacing` is its resolution in the database's metres.
/// Throws Error if `map` fails over it.
SourcePtr make_raster_source(HeightGrid heights, std::unique_ptr<GridMap> map, double spacing,
                             uint16_t material);

}  // namespace underfoot
