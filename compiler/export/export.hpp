// Writes a compiled terrain in a format that GIS, a visual system or another simulator reads.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "format/lattice.hpp"

namespace underfoot {

/// Messages name these as the command line's flags. One that the format does not take is refused.
struct ExportOptions {
  std::optional<Box> bounds;  ///< The whole terrain by default. An endless world needs them.
  /// A picture and a road take it as it is. Other formats round it down to a level of the lattice.
  std::optional<double> spacing;
  /// A scenario or journal, or the name of a server, whose events are applied first.
  std::filesystem::path events{};
  std::optional<double> time{};  ///< Seconds into `events`; by default their end.
  std::string server{};
  bool local = false;  ///< Coordinates and heights count from the layout's origin.
  std::optional<std::array<int, 2>> pixels{};  ///< Columns and rows, which span the bounds.
  bool height_map = false;                     ///< A PNG is a height map, and not a picture.
  std::vector<std::string> bands{};            ///< Of a GeoTIFF.
  /// What a road follows, in the database's coordinates. A finite z chooses the level at its point.
  std::vector<Vec3> path{};
  std::string path_name{};  ///< For messages. Empty if no path was given.
  std::optional<double> width{};

  bool has_events() const { return !events.empty() || !server.empty(); }
};

enum class ExportFormat { geotiff, picture, obj, glb, height_map, mujoco, road };

struct ExportResult {
  Box bounds;          ///< In the export's frame.
  double spacing = 0;  ///< 0 for a mesh of the zones' own cells.
  /// Of a raster. A road has a column for each long section.
  int columns = 0, rows = 0;
  double row_spacing = 0;
  ExportFormat format = ExportFormat::geotiff;
  std::filesystem::path companion{};  ///< The second file, if the format has one.
  /// The most that a road or a MuJoCo model was found to be off the terrain, between its posts.
  std::optional<double> error{};
  uint64_t vertices = 0, triangles = 0;      ///< Of a mesh.
  double flooded_area = 0, burned_area = 0;  ///< Of the whole terrain, in square metres.
};

/// The extension of `output` chooses the format. Throws Error, and then leaves an existing `output`
/// and its companion as they were.
ExportResult export_terrain(const std::filesystem::path& database,
                            const std::filesystem::path& output, const ExportOptions& options,
                            Reporter& reporter);

}  // namespace underfoot
