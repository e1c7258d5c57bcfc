// A scene: a layout with its files opened, in the database's coordinates.
#pragma once

#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/layout/layout.hpp"
#include "compiler/source/source.hpp"
#include "format/material.hpp"

namespace underfoot {

/// What it took to fit a source into the ground.
struct FittedSource {
  std::string name;
  double cut = 0, fill = 0;   ///< In cubic metres.
  std::optional<double> z{};  ///< The z of its `place`, if that was chosen to balance them.
};

struct Scene {
  Layout layout;
  std::string crs;  ///< As in TerrainDescription.
  Lattice lattice;
  std::vector<Material> materials;  ///< By id. An unused id has no name.
  /// All the sources combined, with their land cover: the truth that a database is built from.
  SourcePtr surfaces;
  std::vector<FittedSource> fitted;

  /// The part of a scene that the scanner, the page builder and the verifier may know.
  operator BuildInput() const { return {*surfaces, lattice, layout}; }
};

/// Throws Error for a file that is missing, unreadable, ambiguous or empty.
Scene open_scene(const Layout& layout, Reporter& reporter);

}  // namespace underfoot
