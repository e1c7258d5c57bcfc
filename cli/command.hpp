// A command of the `underfoot` program. Each is one file in cli/commands/:
//
//   class Greet : public Command {
//     void declare(Syntax& syntax) override {
//       syntax.positional("NAME", name_, "Who is greeted").required();
//       syntax.option("--times", "N", times_, "How often (default 1)").between(1, 9);
//       syntax.example("underfoot greet Ada --times 2");
//     }
//     ExitStatus run() override { ... }
//   };
//   const Registration<Greet> kGreet(Topic::run, "greet", "Says hello");
//
// An option's target decides its type (cli/values.hpp): a Box for --bounds XMIN,YMIN,XMAX,YMAX, a
// Point for --at X,Y, a Size for --memory. INPUT is an InputArgument and TERRAIN a TerrainArgument.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "cli/syntax.hpp"

namespace underfoot::cli {

enum class ExitStatus {
  done = 0,
  check_failed = 1,
  refused = 2,  ///< Bad arguments or input. A command throws Error to get it.
};

class Command {
 public:
  virtual ~Command() = default;
  /// Binds the command line to members of this object.
  virtual void declare(Syntax& syntax) = 0;
  /// Called once the members are filled in. Prints through cli/output.hpp.
  virtual ExitStatus run() = 0;
};

/// The heading that a command has in `underfoot --help`.
enum class Topic { build, inspect, run };

struct CommandEntry {
  Topic topic;
  std::string_view name, summary;
  std::unique_ptr<Command> (*make)();
};

/// Every command that is linked into the program, in no order.
inline std::vector<CommandEntry>& commands() {
  static std::vector<CommandEntry> entries;
  return entries;
}

/// A constant of this type adds a command to the program.
template <class CommandType>
struct Registration {
  Registration(Topic topic, std::string_view name, std::string_view summary) {
    commands().push_back({topic, name, summary, []() -> std::unique_ptr<Command> {
                            return std::make_unique<CommandType>();
                          }});
  }
};

}  // namespace underfoot::cli
