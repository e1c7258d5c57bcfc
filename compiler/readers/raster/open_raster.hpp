// Elevation rasters as sources: any that GDAL reads, or a pattern that matches tiles.
#pragma once

#include "compiler/readers/key_values.hpp"
#include "compiler/readers/raster/raster_file.hpp"
#include "compiler/readers/source_kind.hpp"

namespace underfoot {

/// The layout keys that a raster takes beyond those of every source.
std::vector<SourceKey> raster_keys();

/// Reads the raster once through. Applies every key of `spec` but `place`, `z_offset`, `spacing`
/// and `combine`. Throws Error.
OpenedSource open_raster(const SourceSpec& spec, Opening& opening);
/// The same, from what describe_height_files() gave for `spec`.
OpenedSource open_height_files(std::vector<RasterFile> files, const SourceSpec& spec,
                               Opening& opening);

}  // namespace underfoot
