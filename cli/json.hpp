// What --json prints.
#pragma once

#include "base/json/json.hpp"
#include "cli/output.hpp"

namespace underfoot::cli {

/// Writes the value and a newline to standard output.
inline void print_json(const Json& value) {
  write_output(value.text() + "\n");
}

}  // namespace underfoot::cli
