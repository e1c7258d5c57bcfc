// The demo's terrain, as the source files that a user would have.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/geo/points_file.hpp"

namespace underfoot {

struct DemoTerrain {
  std::filesystem::path layout;
  std::string description;     ///< One phrase, for the demo to print.
  std::vector<PointRow> path;  ///< At least 900 m long, and on the terrain throughout.
};

/// Writes a layout and its sources into an existing folder. Compiled, the terrain has 20 MiB of
/// pages or more, so that the demo's loader cannot hold it all. Throws Error.
DemoTerrain write_demo_terrain(const std::filesystem::path& folder);

}  // namespace underfoot
