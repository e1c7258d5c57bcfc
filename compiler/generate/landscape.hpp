// Finite landscapes: peaks, worn by erosion, with lakes, rivers and land cover.
#pragma once

#include <cstdint>

#include "base/reporter.hpp"
#include "compiler/generate/erosion.hpp"
#include "compiler/generate/options.hpp"
#include "compiler/geo/grid.hpp"

namespace underfoot {

/// Every grid has one value for each post. Post (i, j) lies at (i, j) * spacing.
struct Landscape {
  double spacing = 1;
  Grid<float> heights;   ///< Metres above the lowest post. Over a lake, its surface.
  Grid<uint8_t> cover;   ///< Ids of built-in materials. Lakes and rivers are water.
  Grid<uint8_t> rivers;  ///< 1 in a river, else 0. Each is edge-connected down to its mouth.

  bool operator==(const Landscape&) const = default;
};

/// The same options give the same bits on any machine and with any number of threads. Throws Error
/// for options out of range. `threads` 0 is every core.
Landscape generate_landscape(const LandscapeOptions& options, Reporter& reporter, int threads = 0);

/// generate_landscape() in parts, for a caller that shows the erosion: begin, step() the result as
/// far as is wanted, and finish with the same options.
Erosion begin_landscape(const LandscapeOptions& options);
Landscape finish_landscape(const LandscapeOptions& options, const Erosion& erosion);

}  // namespace underfoot
