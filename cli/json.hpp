// What --json prints.
#pragma once

#include "cli/output.hpp"
#include "compiler/json.hpp"

namespace underfoot::cli {

/// Writes the value and a newline to standard output.
inline void print_json(const Json& value) {
  write_output(value.text() + "\n");
}

}  // namespace underfoot::cli
