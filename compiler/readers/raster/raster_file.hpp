// One band of one raster file: what it says about itself, and its values.
#pragma once

#include <array>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/geo/crs.hpp"
#include "compiler/geo/gdal.hpp"
#include "compiler/geo/grid_map.hpp"

namespace underfoot {

inline constexpr double kVoid = std::numeric_limits<double>::quiet_NaN();

class DatumShift;

/// How a colour, counted as 65536 * red + 256 * green + blue, stands for a height.
struct ColourCode {
  double sea_level = 0, per_metre = 1;

  double metres(double colour) const { return (colour - sea_level) / per_metre; }
};

/// Its user may change `crs`, `grid` and the rules for values before reading it.
struct RasterFile {
  std::filesystem::path path;
  int columns = 0, rows = 0, bands = 0, band = 1;
  GDALDataType type = GDT_Unknown;
  Crs crs;
  std::optional<Affine> grid;   ///< From column and row to the pixel's centre in `crs`.
  std::string unit;             ///< Of the values, as the file spells it.
  double white = 1;             ///< The value of white, if it is an image.
  std::vector<double> greys;    ///< The palette, if it has only greys.
  std::vector<double> palette;  ///< Counted as for a ColourCode; NaN if transparent.
  bool in_colour = false;       ///< Has a palette, or red, green and blue, that are not grey.
  bool bands_differ = false;    ///< Starts with three bands of bytes that are not grey.
  bool has_palette = false, has_mask = false;
  bool is_vrt = false, is_raw = false;
  std::vector<CellRect> tiles;  ///< The pixels that a VRT's tiles cover. Empty for other files.
  /// If not empty, a VRT's text to read in place of the file, and where its paths start.
  std::string definition, definition_folder;
  bool is_thematic = false;   ///< Says that its values are classes.
  bool has_bad_prj = false;   ///< Has no CRS, but a .prj that could not be understood.
  bool says_degrees = false;  ///< Its columns are named longitude and latitude.
  double local_unit = 1;      ///< Metres in a unit of x and y, if its CRS is a site's own.
  double vertical_unit = 0;   ///< That of the CRS that it came with, even if `crs` has changed.
  std::shared_ptr<const double> cells;  ///< Row by row, if it is not read through GDAL.
  int block_columns = 0, block_rows = 0;
  int stride = 1;         ///< Each of its pixels stands for this many of the file's, each way.
  bool seekable = false;  ///< Any part can be read without reading what comes before.

  // The rules for values. Voids are matched before scaling.
  std::optional<ColourCode>
      code;  ///< If set, the values are the metres that its colours stand for.
  double scale = 1, offset = 0;
  std::vector<double> voids;
  std::vector<double> likely_voids;  ///< Also voids, but the user is to be told of them.
  bool as_greys = false;
  std::optional<std::array<double, 2>> limits;  ///< Scaled values outside them are voids.
  std::shared_ptr<const DatumShift> shift;      ///< Added last.

  /// `srs` may be null.
  void set_crs(OGRSpatialReferenceH srs);
  /// `value` as this band would hold it.
  double stored(double value) const;
};

/// Of its values, as the file spells it; empty if it does not say.
std::string unit_of(GDALRasterBandH band);

/// The files that `pattern` matches, in order; itself if it is a file or has no wildcard. It
/// may go through an archive.
std::vector<std::filesystem::path> expand_tiles(const std::filesystem::path& pattern);

/// Throws Error.
RasterFile describe_raster(const std::filesystem::path& path, int band);

/// Voids for all of its pixels, in a scratch file so that memory does not grow with them. Throws
/// Error.
std::shared_ptr<double> void_cells(const RasterFile& file);

/// The dataset that read_raster() needs for a file with no `cells`. Throws Error.
gdal::Dataset open_pixels(const RasterFile& file);

/// Reads `window` row by row, scaled, with NaN for voids. Adds the likely voids that it meets to
/// `met`. A file with `cells` needs no dataset. Throws Error.
void read_raster(const RasterFile& file, GDALDatasetH dataset, const CellRect& window,
                 std::vector<double>& values, std::set<double>& met);

}  // namespace underfoot
