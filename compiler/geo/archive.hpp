// Files inside .zip and .gz, under the names by which GDAL reads them in place.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "format/text/text_file.hpp"

namespace underfoot::gdal {

/// Whether a file only goes with a dataset, as a .prj or a world file does.
bool is_sidecar(const std::filesystem::path& path);

/// The file that holds `path`: the .zip that it goes through, or else itself.
std::filesystem::path holder_of(const std::filesystem::path& path);

/// The files in a .zip that may be datasets, in order. Documents count only if there is no other.
std::vector<std::string> zip_members(const std::filesystem::path& zip);

/// GDAL's name for the contents of `path`, which may be a .gz, a file in a .zip, or a .zip of one
/// dataset. It is absolute, so it cannot be mistaken for a connection string.
std::string unpacked_name(const std::filesystem::path& path);

bool exists(const std::string& name);
/// The lines of the file that GDAL calls `name`, and messages call `shown`. Throws Error.
LineReader lines_of(const std::string& name, const std::string& shown);

}  // namespace underfoot::gdal
