// Refusals of heights that cannot be ground, such as a void's marker mixed in by a resampler.
#pragma once

#include "compiler/readers/raster/height_grid.hpp"

namespace underfoot {

/// Throws Error, which names a pixel and the key that settles it. `grid` is not filled yet, and
/// `pixel` is in metres.
void refuse_false_heights(const HeightGrid& grid, const Mosaic& mosaic, double pixel);

}  // namespace underfoot
