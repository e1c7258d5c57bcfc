// Where a database is furthest from its sources, as a raster.
#pragma once

#include <filesystem>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/readback/open_terrain.hpp"
#include "compiler/readback/raster_grid.hpp"

namespace underfoot {

/// The largest error found in each pixel. NaN where none was sampled.
struct ErrorMap {
  /// The error of a place that has a missing or an extra layer.
  static constexpr float kWrongLevels = 9999;

  RasterGrid grid;
  std::vector<float> errors;    ///< Away from edges.
  std::vector<float> at_steps;  ///< Within 1 mm of an edge.
};

/// Writes a GeoTIFF with those two bands, or a PNG of them over the relief, as the extension says.
/// Throws Error.
void write_error_map(const std::filesystem::path& path, const ErrorMap& map, double tolerance,
                     const OpenTerrain& terrain, Reporter& reporter);

}  // namespace underfoot
