// The sources as a picture, a tile at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "compiler/readback/image.hpp"
#include "compiler/readback/raster_grid.hpp"
#include "compiler/scene.hpp"
#include "layout-tool/server/routes.hpp"

namespace underfoot::tool {

inline constexpr int kTilePixels = 256;

/// The tile whose north-west corner and pixel size are the arguments x, y and spacing.
RasterGrid tile_of(const Request& request);

/// How far an embankment has raised the top surface of each column, or a cutting has lowered it.
/// `columns` are the scene's at `points`. It is 0 on a fitted source itself.
std::vector<float> graded_rises(const Scene& scene, std::span<const Point> points,
                                const Columns& columns);

/// The top surface at each pixel. NaN where there is none.
struct TopSurface {
  std::vector<float> heights;  ///< Above `base`, so that they keep their digits.
  std::vector<uint16_t> materials;
  double base = 0;
  std::vector<Surface> surfaces;
  std::vector<uint32_t> levels;  ///< How many surfaces there are in all.
  std::vector<float> rises;      ///< As graded_rises() gives them.
};
/// `on_progress` is told now and then how many columns are done, and may throw.
TopSurface sample_top(const Scene& scene, const RasterGrid& grid,
                      const std::function<void(int)>& on_progress = {});

/// What all tiles of a map have in common.
struct MapStyle {
  double lowest = 0, highest = 0;
  double steep = 0;  ///< As steep_slope() gives it.
  bool hillshade = true;
  bool materials = true;  ///< Else it is coloured by height.
  double interval = 0;    ///< Between contours; 0 for none.
  bool edges = true;
  bool grading = true;  ///< Cuttings and embankments are tinted.
};

Image draw_tile(const Scene& scene, const RasterGrid& tile, const MapStyle& style);

}  // namespace underfoot::tool
