// What `underfoot` and `underfoot-serve` share: finding a command, running it, and turning a
// failure into one message.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace underfoot::cli {

using Arguments = std::vector<std::string>;

struct Program {
  std::string name;
  /// The command that runs when none is named. It may be empty.
  std::string main_command = {};
};

bool is_help(const std::string& word);

/// Parses the arguments and runs the command, or prints its help if they ask for that.
ExitStatus run_command(const Program& program, const CommandEntry& entry,
                       const Arguments& arguments);

/// The body of main(). `dispatch` gets the arguments after the program's name, and may throw.
int run_program(const Program& program, int argc, char** argv,
                const std::function<ExitStatus(const Arguments&)>& dispatch);

}  // namespace underfoot::cli
