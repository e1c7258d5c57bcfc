// Points and paths from any file, brought into a terrain's coordinates.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/geo/points_file.hpp"
#include "format/lattice.hpp"

namespace underfoot {

/// What is needed of uf_info.
struct TerrainFrame {
  std::string crs;  ///< Empty in a local frame.
  Box bounds;
  Vec3 origin;  ///< The layout's.
};

/// What the user says about the points. Messages name these as the command line's flags.
struct PointOptions {
  bool latlon = false;  ///< WGS 84. Where nothing names the columns, latitude comes first.
  std::string crs;      ///< Overrides the file's; "terrain" is the terrain's. x is east.
  std::string track;    ///< Of several, by name or by number from 1.
  std::optional<bool> use_heights;  ///< By default all but those of GPX are used.
  /// A path that names no CRS counts from the layout's origin, if more of it is then on the
  /// terrain.
  bool may_be_local = false;
};

/// CSV, GeoJSON, GPX or another vector format. Throws Error for what it would have to guess.
std::vector<PointRow> read_terrain_points(const std::filesystem::path& path,
                                          const PointOptions& options, const TerrainFrame& terrain,
                                          Reporter& reporter);

/// The same, for a path. Warns if it leaves the terrain. If it misses the terrain altogether and
/// there is a likely cause, throws Error with that.
std::vector<PointRow> read_terrain_path(const std::filesystem::path& path,
                                        const PointOptions& options, const TerrainFrame& terrain,
                                        Reporter& reporter);

/// Converts a point that was typed as two numbers, which messages call `name`.
PointRow typed_point(PointRow point, const std::string& name, const PointOptions& options,
                     const TerrainFrame& terrain);

/// For points that were taken as the terrain's own and all lie off it: another reading that puts
/// them on it, with the way out. Empty if there is none.
std::string likely_misreading(std::span<const PointRow> points, const TerrainFrame& terrain);

/// In place, from a terrain that has a CRS to longitude and latitude on WGS 84. Throws Error if
/// PROJ cannot relate its datum to that.
void to_longitude_latitude(std::span<Point> points, const TerrainFrame& terrain);

}  // namespace underfoot
