// Paths in GeoJSON, GPX and GDAL's other vector formats, as the file has them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/geo/crs.hpp"
#include "compiler/geo/points_file.hpp"

namespace underfoot {

enum class PointFormat { text, geojson, gpx, other_vector };

/// By the first character of an ordinary file, or else by its extension.
PointFormat point_format_of(const std::filesystem::path& path);

struct NamedLine {
  std::string name;
  std::vector<PointRow> points;  ///< x is east or longitude.
  Crs crs;                       ///< What the file or its standard says.
};

/// Tracks, routes, lines and polygons' outlines, in the file's order; none is empty. A file that
/// has none of these gives its points as one line. Throws Error.
std::vector<NamedLine> read_lines(const std::filesystem::path& path, PointFormat format);

}  // namespace underfoot
