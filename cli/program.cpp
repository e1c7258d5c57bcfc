#include "cli/program.hpp"

#include <algorithm>
#include <new>

#include "base/os/process.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"

namespace underfoot::cli {
namespace {

/// What a user types to run the command.
std::string call_of(const Program& program, std::string_view command) {
  return command == program.main_command ? program.name
                                         : fmt::format("{} {}", program.name, command);
}

/// Help and errors name commands as `underfoot` has them, and a rig may lack that program. This
/// renames those that come straight after `opener`, if this program has them.
std::string with_own_calls(std::string text, const Program& program, std::string_view opener) {
  for (const CommandEntry& entry : commands()) {
    const std::string written = fmt::format("{}underfoot {}", opener, entry.name);
    const std::string own = fmt::format("{}{}", opener, call_of(program, entry.name));
    for (size_t at = 0; (at = text.find(written, at)) != text.npos; at += own.size()) {
      text.replace(at, written.size(), own);
    }
  }
  return text;
}

}  // namespace

bool is_help(const std::string& word) {
  return word == "--help" || word == "-h";
}

ExitStatus run_command(const Program& program, const CommandEntry& entry,
                       const Arguments& arguments) {
  const std::string call = call_of(program, entry.name);
  const std::unique_ptr<Command> command = entry.make();
  Syntax syntax;
  command->declare(syntax);
  if (std::any_of(arguments.begin(), std::find(arguments.begin(), arguments.end(), "--"),
                  is_help)) {
    const std::string help = help_text(call, std::string(entry.summary), syntax);
    write_output(with_own_calls(with_own_calls(help, program, "`"), program, "\n  "));
    return ExitStatus::done;
  }
  parse_arguments(call, syntax, arguments);
  return command->run();
}

int run_program(const Program& program, int argc, char** argv,
                const std::function<ExitStatus(const Arguments&)>& dispatch) {
  try {
    const ExitStatus status = dispatch(os::begin_program(argc, argv));
    flush_output();
    return static_cast<int>(status);
  } catch (const std::bad_alloc&) {
    print_message("error", "out of memory");
  } catch (const std::exception& error) {
    print_message("error", with_own_calls(error.what(), program, "`"));
  }
  return static_cast<int>(ExitStatus::refused);
}

}  // namespace underfoot::cli
