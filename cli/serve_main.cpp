// The `underfoot-serve` program: `serve`, and the commands that talk to a server, for a machine
// that has none of the compiler's libraries.

#include <algorithm>
#include <string>

#include "base/error.hpp"
#include "base/text/line_reader.hpp"
#include "cli/output.hpp"
#include "cli/program.hpp"
#include "runtime/events/scenario.hpp"
#include "underfoot/underfoot.h"

namespace underfoot::cli {
namespace {

const Program kServeProgram{"underfoot-serve", "serve"};

/// Null if the program has no such command.
const CommandEntry* command_named(std::string_view name) {
  const auto found = std::ranges::find(commands(), name, &CommandEntry::name);
  return found != commands().end() ? &*found : nullptr;
}

void print_other_commands() {
  print("\nFor a server that is running, each with its own --help:\n");
  for (const CommandEntry& entry : commands()) {
    if (entry.name == kServeProgram.main_command) continue;
    print("  {} {:<8}{}\n", kServeProgram.name, entry.name, entry.summary);
  }
}

ExitStatus dispatch_on_rig(Arguments arguments) {
  if (arguments.empty()) throw Error("no terrain is given (see `underfoot-serve --help`)");
  if (arguments.front() == "--version") {
    print("{} {}\n", kServeProgram.name, uf_version());
    return ExitStatus::done;
  }
  if (arguments.front() == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  if (const CommandEntry* named = command_named(arguments.front())) {
    return run_command(kServeProgram, *named, {arguments.begin() + 1, arguments.end()});
  }
  const ExitStatus status =
      run_command(kServeProgram, *command_named(kServeProgram.main_command), arguments);
  if (is_help(arguments.front())) print_other_commands();
  return status;
}

}  // namespace
}  // namespace underfoot::cli

int main(int argc, char** argv) {
#ifdef UNDERFOOT_DECODES_TEXT
  underfoot::scenario_decoder = underfoot::decode_text;
#endif
  namespace cli = underfoot::cli;
  return cli::run_program(cli::kServeProgram, argc, argv, cli::dispatch_on_rig);
}
