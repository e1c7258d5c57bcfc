// What a raster's numbers mean as terrain: where its pixels are, the unit of its heights, and which
// values mark voids. The file says so, or a layout key; what neither settles is an error.
#pragma once

#include <vector>

#include "base/reporter.hpp"
#include "compiler/readers/raster/raster_file.hpp"
#include "compiler/readers/specs.hpp"

namespace underfoot {

/// The files of `spec`, each with a grid and set to read as metres. Throws Error.
std::vector<RasterFile> describe_height_files(const SourceSpec& spec, Reporter& reporter);

/// Whether values that look like markers are taken as voids, which `nodata = nan` forbids.
bool may_guess_voids(const SourceSpec& spec);

/// Whether a height far from the others is suspect, which it is not within `z_limits` either.
bool may_doubt_heights(const SourceSpec& spec);

}  // namespace underfoot
