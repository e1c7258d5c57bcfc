// The options that say how to read points and paths.
#pragma once

#include "cli/syntax.hpp"
#include "cli/tools/paths/terrain_points.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::cli {

TerrainFrame frame_of(const uf::Terrain& terrain);

/// --latlon and --crs.
void declare_coordinates(Syntax& syntax, PointOptions& options);
/// Those, --track and --heights.
void declare_point_file(Syntax& syntax, PointOptions& options);

}  // namespace underfoot::cli
