// A scene: a layout with its files opened, in the database's coordinates.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/layout/layout.hpp"
#include "compiler/source/source.hpp"
#include "format/material.hpp"

namespace underfoot {

/// The material wherever a source names none. Const and thread-safe.
class LandCover {
 public:
  virtual ~LandCover() = default;
  /// Writes a material id for each point, never kNoMaterial. Depends on x and y alone.
  virtual void sample(std::span<const Point> points, std::span<uint16_t> materials) const = 0;
  /// Writes the vegetation density, 0 to 1, of each point: that of its class in the legend.
  /// Negative where the layers say nothing, which leaves it to the material.
  virtual void sample_vegetation(std::span<const Point> /*points*/,
                                 std::span<float> densities) const {
    std::fill(densities.begin(), densities.end(), -1.0F);
  }
};

/// One [[source]], opened and placed but not yet combined with the others.
struct SceneSource {
  std::string name;  ///< For zones and reports: its file's name.
  SourcePtr source;
  /// Where it has data, with the layout's `spacing` keys applied. Spacing 0 is for the scanner.
  std::vector<Detail> details;
};

struct Scene {
  Layout layout;
  std::string crs;  ///< As in TerrainDescription.
  Lattice lattice;
  std::vector<Material> materials;  ///< By id. An unused id has no name.
  std::vector<SceneSource> sources;
  SourcePtr surfaces;  ///< All the sources, combined: the truth that a database is built from.
  std::shared_ptr<const LandCover> land_cover;  ///< Never null.
};

/// Throws Error for a file that is missing, unreadable, ambiguous or empty.
Scene open_scene(const Layout& layout, Reporter& reporter);

}  // namespace underfoot
