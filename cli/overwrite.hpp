// Keeps a command from writing its output over its own input.
#pragma once

#include <filesystem>

#include "compiler/layout/layout.hpp"

namespace underfoot::cli {

/// Throws Error if both name one file.
void refuse_to_overwrite(const std::filesystem::path& input, const std::filesystem::path& output);
/// The same, for the layout's file and each file that it names.
void refuse_to_overwrite(const Layout& layout, const std::filesystem::path& output);

}  // namespace underfoot::cli
