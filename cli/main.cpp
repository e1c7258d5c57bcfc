// The `underfoot` program: lists its commands, and finds the one that is named.

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/text/line_reader.hpp"
#include "base/text/suggestion.hpp"
#include "cli/completion.hpp"
#include "cli/output.hpp"
#include "cli/program.hpp"
#include "runtime/events/scenario.hpp"
#include "underfoot/underfoot.h"

namespace underfoot::cli {
namespace {

const Program kProgram{"underfoot"};

void print_overview() {
  constexpr std::array kHeadings{std::pair{Topic::build, "Make a terrain"},
                                 std::pair{Topic::inspect, "Look at one"},
                                 std::pair{Topic::run, "Run one"}};
  print("Underfoot tells a vehicle model what is under its wheels.\n\n");
  print("Usage: underfoot COMMAND [ARGUMENTS]\n");
  std::sort(commands().begin(), commands().end(),
            [](const CommandEntry& a, const CommandEntry& b) { return a.name < b.name; });
  for (const auto& [topic, heading] : kHeadings) {
    print("\n{}:\n", heading);
    for (const CommandEntry& entry : commands()) {
      if (entry.topic == topic) print("  {:<10}{}\n", entry.name, entry.summary);
    }
  }
  print("\n`underfoot COMMAND --help` has its options and an example.\n");
  print("`underfoot --version` prints the version.\n");
}

const CommandEntry& find_command(const std::string& name) {
  std::vector<std::string> names{"help", "--help", "--version"};
  for (const CommandEntry& entry : commands()) {
    if (entry.name == name) return entry;
    names.emplace_back(entry.name);
  }
  throw Error(fmt::format("unknown {} '{}'; {} (see `underfoot --help`)",
                          name.starts_with('-') ? "option" : "command", name,
                          suggestion(name, names)));
}

ExitStatus dispatch(const Arguments& arguments) {
  if (arguments.empty()) throw Error("no command is given (see `underfoot --help`)");
  const std::string& first = arguments.front();
  if (first == "--version") {
    print("underfoot {}\n", uf_version());
  } else if (first == "__complete") {
    for (const std::string& word : completions({arguments.begin() + 1, arguments.end()})) {
      print("{}\n", word);
    }
  } else if (first != "help" && !is_help(first)) {
    return run_command(kProgram, find_command(first), {arguments.begin() + 1, arguments.end()});
  } else if (arguments.size() > 1) {
    return run_command(kProgram, find_command(arguments[1]), {"--help"});
  } else {
    print_overview();
  }
  return ExitStatus::done;
}

#ifdef __GLIBC__
/// Starting GDAL takes long enough for a signal to arrive, and these commands must then exit with
/// 0.
void catch_signals_early(int argc, char** argv, char** /*environment*/) {
  const std::string_view command = argc > 1 ? argv[1] : "";
  if (command == "serve" || command == "layout") os::catch_stop_signals();
}

// The dynamic linker calls this before any constructor. Only glibc's gives it the arguments.
[[gnu::used, gnu::section(".preinit_array")]] constexpr auto kEarliest = catch_signals_early;
#endif

}  // namespace
}  // namespace underfoot::cli

int main(int argc, char** argv) {
  underfoot::scenario_decoder = underfoot::decode_text;
  namespace cli = underfoot::cli;
  return cli::run_program(cli::kProgram, argc, argv, cli::dispatch);
}
