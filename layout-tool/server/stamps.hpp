// Tells cheaply whether files have changed on disk.
#pragma once

#include <filesystem>
#include <string>

#include "layout-tool/server/fence.hpp"

namespace underfoot::tool {

/// A text that changes when this file is written or replaced, has its permissions changed, appears
/// or goes. It is empty if there is no such file.
std::string stamp_of(const std::filesystem::path& file);

/// The same for a path of a layout: its file, the tiles of its pattern or the archive that holds
/// it, with their sidecars and the tiles of a VRT. Only what `fence` allows counts.
std::string stamp_of_input(const std::filesystem::path& input, const Fence& fence);

/// The same for all the paths of `layout`.
std::string stamp_of(const Layout& layout, const Fence& fence);

}  // namespace underfoot::tool
