// underfoot demo: the whole story, with no input.

#include "cli/tools/demo/demo.hpp"

#include "base/os/process.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"

namespace underfoot::cli {
namespace {

class DemoCommand : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Takes a few seconds, and leaves its files in a new folder and nothing running.");
    syntax.option("--keep", "DIR", options_.keep,
                  "The new folder for its files; by default one in TMPDIR");
    syntax.example("underfoot demo");
  }

  ExitStatus run() override {
    options_.program = os::program_path();
    const auto say = [](const std::string& line) {
      print("{}\n", printable(line));
      flush_output();
    };
    run_demo(options_, say, os::catch_stop_signals());
    return ExitStatus::done;
  }

  DemoOptions options_;
};

const Registration<DemoCommand> kDemo(Topic::run, "demo",
                                      "Make a valley, serve it, drive on it, flood it and burn it");

}  // namespace
}  // namespace underfoot::cli
