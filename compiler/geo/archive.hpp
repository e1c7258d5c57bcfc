// Files inside archives and .gz, under the names by which GDAL reads them in place.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/text/line_reader.hpp"
#include "base/text/strings.hpp"

namespace underfoot::gdal {

/// Whether a file only goes with a dataset, as a .prj or a world file does.
bool is_sidecar(const std::filesystem::path& path);

/// By its name: .zip, .tar, .tar.gz or .tgz.
bool is_archive(const std::filesystem::path& path);

/// The file that holds `path`: the archive that it goes through, or else itself.
std::filesystem::path holder_of(const std::filesystem::path& path);

/// GDAL's name for an archive as a folder, with no slash at the end.
std::string archive_root(const std::filesystem::path& archive);

/// The files in an archive that may be datasets, in order. Documents count only if there is no
/// other.
std::vector<std::string> archive_members(const std::filesystem::path& archive);

/// Throws Error if `path` is a tar that was cut short. GDAL lists what is left of one with no
/// error, so tiles would go missing. A compressed tar has to be read to its end for this.
void check_whole_if_tar(const std::filesystem::path& path);

/// GDAL's name for the contents of `path`, which may be a .gz, a file in an archive, or an archive
/// of one dataset. It is absolute, so it cannot be mistaken for a connection string.
std::string unpacked_name(const std::filesystem::path& path);

bool exists(const std::string& name);
/// The lines of the file that GDAL calls `name`, and messages call `shown`. Throws Error.
LineReader lines_of(const std::string& name, const std::string& shown);

}  // namespace underfoot::gdal
