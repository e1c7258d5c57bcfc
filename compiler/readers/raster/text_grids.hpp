// Grids that are text: XYZ, whose rows are points, and Esri ASCII.
#pragma once

#include <string>

#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot {

// In each of these, `name` is what GDAL calls the file. All throw Error.

bool is_xyz_file(const std::string& name);

/// Gives `file` its size, grid and cells. The rows are as in any point file, and in any order; a
/// point of the grid that has no row is a void. Refuses points that lie on no grid.
void read_xyz(const std::string& name, RasterFile& file);

/// Refuses what GDAL would read in silence: a word, which it takes as 0, and more numbers than the
/// header declares, which shear the grid.
void check_ascii_grid(const std::string& name, const RasterFile& file);

}  // namespace underfoot
