// The TOML files of the project's data/ folder, which are built into the program.
#pragma once

#include <map>
#include <string_view>

namespace underfoot {

/// Their text by their path under data/, such as "legends/nlcd.toml".
const std::map<std::string_view, std::string_view>& data_files();

}  // namespace underfoot
