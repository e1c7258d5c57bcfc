// Warnings for heights that were read as the files say, but do not look like ground.
#pragma once

#include "compiler/readers/raster/height_grid.hpp"

namespace underfoot {

/// Of a lowest or highest value that is far from all the others, as a marker such as -999 is.
/// `pixel` is in metres.
void warn_of_outliers(const HeightGrid& grid, const Mosaic& mosaic, double pixel,
                      Reporter& reporter);

/// Of a tile that stands above or below its neighbour all along their border, as one in another
/// unit or on another datum does.
void warn_of_steps_between_tiles(const HeightGrid& grid, const Mosaic& mosaic, double pixel,
                                 Reporter& reporter);

}  // namespace underfoot
