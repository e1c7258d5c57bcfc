// Tells cheaply whether files have changed on disk.
#pragma once

#include <filesystem>
#include <string>

#include "layout-tool/server/fence.hpp"

namespace underfoot::tool {

/// A text that changes when this file does, or any that this pattern matches, or the archive that
/// holds it. It also changes when one of those appears or goes.
std::string stamp_of(const std::filesystem::path& path);

/// The same for all the files that `layout` names and `fence` allows.
std::string stamp_of(const Layout& layout, const Fence& fence);

}  // namespace underfoot::tool
