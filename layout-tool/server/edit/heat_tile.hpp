// The scanner's errors as a heat map, a tile at a time.
#pragma once

#include <functional>
#include <vector>

#include "compiler/readback/raster_grid.hpp"
#include "compiler/scene.hpp"

namespace underfoot::tool {

/// For each pixel, the height error in metres of the cell that holds it, at the level that
/// `level_at` gives there. NaN where there is no terrain. Where
/// cells are smaller than a few pixels, one stands for its neighbours.
std::vector<float> heat_tile(const Scene& scene, const RasterGrid& tile,
                             const std::function<int(Point)>& level_at);

}  // namespace underfoot::tool
