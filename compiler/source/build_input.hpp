// All that the scanner, the page builder and the verifier are given.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/source/source.hpp"

namespace underfoot {

/// One [[zone]].
struct ZoneSpec {
  std::string where, name;
  Box bounds;
  double spacing = 0;
};

/// What the user asked of the terrain as a whole. docs/reference/layout.md describes the keys.
struct TerrainSettings {
  std::filesystem::path file;  ///< The layout file, or the one source that stands for it.
  std::optional<std::string> crs;
  std::array<double, 3> origin{};
  SurfaceKind surface = SurfaceKind::linear;
  std::optional<double> tolerance, min_spacing;
  double max_slope = 60;  ///< Degrees.
  double clearance = 1;
  std::vector<ZoneSpec> zones;
};

/// A view, which is passed and kept by value. What it refers to must outlive it.
struct BuildInput {
  const Source& source;
  const Lattice& lattice;
  const TerrainSettings& settings;
};

}  // namespace underfoot
