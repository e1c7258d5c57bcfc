// Height maps as game engines write them: unsigned 16-bit values, row by row, with no header.
#pragma once

#include "compiler/readers/raster/raster_file.hpp"
#include "compiler/readers/specs.hpp"

namespace underfoot {

/// A .r16 or .raw, also in an archive or a .gz, with no .hdr or .aux beside it.
bool is_raw_height_map(const std::filesystem::path& path);

/// Reads all of it, by the `pixels` and `byte_order` of `spec`. Throws Error.
RasterFile read_raw_height_map(const std::filesystem::path& path, const SourceSpec& spec);

}  // namespace underfoot
