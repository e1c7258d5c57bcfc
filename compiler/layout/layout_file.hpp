// Layouts as TOML files and as command-line flags. Every function throws Error for bad input.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/layout/layout.hpp"

namespace underfoot {

inline constexpr size_t kMaxLayoutBytes = size_t{32} << 20;

/// Opens none of the files that the layout names.
Layout read_layout(const std::filesystem::path& path);
/// `text` is what a file at `path` holds, or would hold, in any encoding that read_layout() takes.
Layout parse_layout(std::string_view text, const std::filesystem::path& path);

/// Keys and values in the order given, such as {"z_units", "ft"}. A list has commas between its
/// items or repeats its key.
using InputFlags = std::vector<std::pair<std::string, std::string>>;

/// A key that read_input() takes. Its flag is "--" and the name, with hyphens for underscores.
struct InputKey {
  std::string name;
  std::string value;  ///< What --help calls the value, such as "M".
  std::string help;
  bool for_layouts = false;  ///< It overrides a layout file's too. The others need a source file.
};
const std::vector<InputKey>& input_keys();

/// The command line's INPUT: a layout file (.toml), or one source file that `flags` describe.
Layout read_input(const std::filesystem::path& path, const InputFlags& flags = {});

/// TOML that reads back as `layout` from a file in `folder`. A relative path in `layout` starts at
/// the working directory, as always. A path that shares only the root with `folder` is written in
/// full, unless `always_relative` is set.
std::string layout_text(const Layout& layout, const std::filesystem::path& folder,
                        bool always_relative = false);

}  // namespace underfoot
