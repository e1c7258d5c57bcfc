// The layout as a database records it, so that `verify` needs no flag typed again.
#pragma once

#include "compiler/layout/layout_file.hpp"

namespace underfoot {

/// What flags can say of the surfaces: the layout's own keys and, if it has one source, that source
/// and the land cover. Paths start at the source's folder, so the text is the same wherever the
/// inputs lie.
std::string recorded_layout_text(const Layout& layout);

/// `layout`, with those of its own keys that the `recorded` text has and `flags` do not.
Layout with_recorded_keys(Layout layout, const InputFlags& flags, std::string_view recorded);

/// read_input(), with what the `recorded` text says in place of the flags that were not given.
Layout read_input_as_recorded(const std::filesystem::path& path, const InputFlags& flags,
                              std::string_view recorded);

}  // namespace underfoot
