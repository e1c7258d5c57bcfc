// Grids that are text: XYZ, whose rows are points, and Esri ASCII.
#pragma once

#include <string>

#include "base/error.hpp"
#include "compiler/geo/points_file.hpp"
#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot {

/// The file is no raster, but may be read as a cloud.
class ScatteredPoints : public Error {
 public:
  explicit ScatteredPoints(const std::filesystem::path& path)
      : Error(path.string() +
              ": its points do not lie on a regular grid along x and y; make one "
              "with gdal_grid") {}
};

/// Both go by the name alone. That of LAS or LAZ files may be a pattern, such as *.la[sz].
bool is_las_name(const std::filesystem::path& path);
bool has_xyz_extension(const std::string& name);

// In each of these, `name` is what GDAL calls the file. All throw Error.

bool is_xyz_file(const std::string& name);
/// Its rows, which must have heights. Messages call it `shown`.
PointReader open_xyz_points(const std::string& name, const std::filesystem::path& shown);

/// Gives `file` its size, grid and cells. The rows are as in any point file, and in any order; a
/// point of the grid that has no row is a void. Throws ScatteredPoints if they lie on no grid.
void read_xyz(const std::string& name, RasterFile& file);

/// Refuses what GDAL would read in silence: a word, which it takes as 0, and more numbers than the
/// header declares, which shear the grid.
void check_ascii_grid(const std::string& name, const RasterFile& file);

}  // namespace underfoot
