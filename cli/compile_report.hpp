// What `compile` and `merge` print of the database that they wrote.
#pragma once

#include <filesystem>

#include "compiler/compile.hpp"

namespace underfoot::cli {

void print_compile_report(const std::filesystem::path& output, const CompileResult& result,
                          bool as_json);

}  // namespace underfoot::cli
