// What every format's writer is given: the terrain, the request, and the frame to write in.
#pragma once

#include <string>

#include "compiler/export/export.hpp"
#include "compiler/readback/open_terrain.hpp"

namespace underfoot {

struct ExportJob {
  const OpenTerrain& terrain;
  const std::filesystem::path& output;
  const ExportOptions& options;
  Reporter& reporter;

  /// Of the export's frame, in the database's coordinates.
  Vec3 origin() const;
  /// Empty in a local frame.
  std::string crs() const { return options.local ? "" : terrain.description().crs; }
  /// From the database's coordinates to the export's.
  Point in_frame(Point p) const;
  Box in_frame(const Box& box) const;

  /// For a format whose readers work in floats. `box` is in the export's frame.
  void warn_if_far_for_floats(const Box& box) const;

  /// Throws Error, with the database's name.
  [[noreturn]] void refuse(const std::string& cause) const;
};

}  // namespace underfoot
