// Matches a command line to a Syntax. The only user of CLI11.
#pragma once

#include <string>
#include <vector>

#include "cli/syntax.hpp"

namespace underfoot::cli {

/// Stores every value in its target. Throws Error, naming the parameter, if the line is wrong.
/// `program` is how the command is called, such as "underfoot compile".
void parse_arguments(const std::string& program, const Syntax& syntax,
                     std::vector<std::string> words);

std::string help_text(const std::string& program, const std::string& summary, const Syntax& syntax);

}  // namespace underfoot::cli
