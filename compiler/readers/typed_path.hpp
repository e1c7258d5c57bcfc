// Finds the file that a path from another system means.
#pragma once

#include <filesystem>
#include <string>

namespace underfoot {

/// `folder / text` if that exists. Otherwise backslashes part its names, and a name that is not
/// there stands for the only one that differs from it just in case or in how its accents are
/// encoded, as it would on Windows and macOS. The result need not exist.
std::filesystem::path typed_path(const std::filesystem::path& folder, std::string text);

}  // namespace underfoot
