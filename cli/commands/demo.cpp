// underfoot demo: the whole story, with no input.

#include "tools/demo/demo.hpp"

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/stop_signal.hpp"

namespace underfoot::cli {
namespace {

class DemoCommand : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe("Takes a few seconds, and leaves nothing running or behind.");
    syntax.option("--keep", "DIR", options_.keep, "Leave its files in this new folder, to try out");
    syntax.example("underfoot demo");
  }

  ExitStatus run() override {
    options_.program = std::filesystem::read_symlink("/proc/self/exe");
    const auto say = [](const std::string& line) {
      print("{}\n", printable(line));
      flush_output();
    };
    run_demo(options_, say, catch_stop_signals());
    return ExitStatus::done;
  }

  DemoOptions options_;
};

const Registration<DemoCommand> kDemo(Topic::run, "demo",
                                      "Make a terrain, compile it, serve it and drive on it");

}  // namespace
}  // namespace underfoot::cli
