// Writes a compiled terrain in a format that GIS or a visual system reads.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "base/reporter.hpp"
#include "format/lattice.hpp"

namespace underfoot {

struct ExportOptions {
  std::optional<Box> bounds;  ///< The whole terrain by default. An endless world needs them.
  /// A PNG's pixel size. For the other formats it is rounded down to a level of the lattice.
  std::optional<double> spacing;
  /// With a scenario or journal, or the name of a server, a raster shows floods and fires.
  std::filesystem::path events{};
  std::optional<double> time{};  ///< Seconds into `events`; by default their end.
  std::string server{};

  bool shows_hazards() const { return !events.empty() || !server.empty(); }
};

struct ExportResult {
  Box bounds;
  double spacing = 0;                        ///< 0 for a mesh of the zones' own cells.
  int columns = 0, rows = 0;                 ///< Of a raster.
  uint64_t vertices = 0, triangles = 0;      ///< Of a mesh.
  double flooded_area = 0, burned_area = 0;  ///< Of the whole terrain, in square metres.
};

/// The extension of `output` chooses GeoTIFF, PNG, OBJ or GLB. Throws Error, and then leaves an
/// existing `output` as it was.
ExportResult export_terrain(const std::filesystem::path& database,
                            const std::filesystem::path& output, const ExportOptions& options,
                            Reporter& reporter);

}  // namespace underfoot
