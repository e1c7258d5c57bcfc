// Heights that are packed into the red, green and blue of a picture, as in web maps' terrain tiles.
#pragma once

#include <string>
#include <vector>

#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot {

/// The values of the key `encoding`.
inline const std::vector<std::string> kColourEncodings{"terrain-rgb", "terrarium"};

/// Makes `file` read as metres by one of kColourEncodings. Throws Error if it has no colours.
void decode_colours(const std::string& encoding, RasterFile& file);

/// Whether it has a palette whose colours all stand for heights of land in one of the encodings.
bool has_palette_of_heights(const RasterFile& file);

/// Gives `file` its place in Web Mercator, if it is square and its path ends in ZOOM/X/Y, with Y
/// counted from the north. Returns whether it did.
bool place_as_web_tile(RasterFile& file);

}  // namespace underfoot
