// From the URI that an importer gives to the folder of the FMU's resources.
#pragma once

#include <filesystem>
#include <string_view>

namespace underfoot::fmu {

/// Takes file:/path, file:///path, file://HOST/path, a drive such as C: at the start of any of
/// those paths, and a bare path. The result is absolute, because the importer may change its
/// working folder before the terrain is opened.
std::filesystem::path resource_folder(std::string_view uri);

}  // namespace underfoot::fmu
