// What the reader, the writer and the flags of a layout share.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/settings/setting.hpp"
#include "compiler/layout/layout.hpp"
#include "compiler/readers/key_values.hpp"

namespace underfoot {

/// In the order of SurfaceKind.
inline const std::vector<std::string> kSurfaceNames{"linear", "smooth"};

/// Throws Error if `text`, of the layout at `path`, is over kMaxLayoutBytes.
void check_layout_size(std::string_view text, const std::filesystem::path& path);
/// Paths in `root` are relative to `folder`.
Layout layout_from(const Setting& root, const std::filesystem::path& file,
                   const std::filesystem::path& folder);
/// Sets one of the keys that stand above a layout's first table.
void set_layout_key(const Setting& setting, Layout& layout);

}  // namespace underfoot
