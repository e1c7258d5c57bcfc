// A quick look at a large raster, by reading only some of its pixels.
#pragma once

#include <vector>

#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot {

/// Makes the files of one mosaic give every nth pixel, so that all can be read in about `seconds`.
/// Returns false, and changes nothing, if they are small or can only be read in order. The result
/// depends on the machine's speed, so it is for looking at, never for compiling. Throws Error.
bool thin_to_fit(std::vector<RasterFile>& files, double seconds);

}  // namespace underfoot
