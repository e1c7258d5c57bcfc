// Esri ASCII and GeoJSON as editors save them, such as in UTF-16, in the one form that GDAL reads.
#pragma once

#include <string>

#include "compiler/geo/gdal.hpp"

namespace underfoot::gdal {

/// For start().
void install_decoding();

// In each of these, `name` is what GDAL calls the file.

/// By its first word, in any encoding. False for a file that is not text.
bool is_ascii_grid(const std::string& name);

/// Opens it, and its sidecars, through plain copies in scratch files. The dataset's description is
/// `name`. Null on failure, with the cause as GDAL's last message, or if it is neither format.
Dataset open_decoded(const std::string& name, unsigned kinds);

}  // namespace underfoot::gdal
