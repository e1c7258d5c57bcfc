// OpenCRG 1.2 roads as sources.
#pragma once

#include <filesystem>
#include <string_view>

#include "compiler/readers/source_kind.hpp"

namespace underfoot {

/// Goes by the extension, ignoring case.
bool is_road_file(const std::filesystem::path& path);

/// The road in its own frame, after the file's modifiers, with `spec.material`. A large binary file
/// stays open and is read as it is sampled. Throws Error.
OpenedSource open_road(const SourceSpec& spec, Opening& opening);

/// As open_road() with default keys, for the bytes of a file, which are copied. Opens no file, and
/// so refuses an include. Whatever the bytes, it throws nothing but Error.
SourcePtr parse_road(std::string_view bytes, Reporter& reporter);

}  // namespace underfoot
