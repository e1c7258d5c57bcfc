// underfoot layout: the Datazone Layout Tool.

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <thread>

#include "cli/command.hpp"
#include "cli/input_argument.hpp"
#include "cli/output.hpp"
#include "cli/stop_signal.hpp"
#include "layout-tool/server/tool.hpp"

namespace underfoot::cli {
namespace {

bool has_desktop() {
  return ::isatty(STDOUT_FILENO) != 0 &&
         (std::getenv("DISPLAY") != nullptr || std::getenv("WAYLAND_DISPLAY") != nullptr);
}

void open_browser(std::string url) {
  std::string program = "xdg-open";
  const std::array<char*, 3> arguments{program.data(), url.data(), nullptr};
  pid_t child = 0;
  if (::posix_spawnp(&child, program.c_str(), nullptr, nullptr, arguments.data(), environ) == 0) {
    std::thread([child] { ::waitpid(child, nullptr, 0); }).detach();
  }
}

class LayoutCommand : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Prints the address of a page in which to draw datazones, scan, compile, inspect and\n"
        "watch a run, opens it on a desktop, and serves it until SIGINT or SIGTERM.");
    syntax.option("--port", "N", options_.port, "On 127.0.0.1 (default: any free one)")
        .between(0, 65535);
    syntax.flag("--no-browser", no_browser_, "Only print the address");
    input_.declare_optional(syntax, "A layout, one source, or a folder to start in (default .)");
    syntax.example("underfoot layout site.toml");
    syntax.example("underfoot layout dem.tif --port 8080");
  }

  ExitStatus run() override {
    if (input_.given()) options_.input = input_.path();
    options_.flags = input_.flags();
    const auto ready = [this](const std::string& url) {
      print("{}\n", url);
      flush_output();
      if (!no_browser_ && has_desktop()) open_browser(url);
    };
    tool::run_tool(options_, ready, catch_stop_signals());
    return ExitStatus::done;
  }

  InputArgument input_;
  tool::ToolOptions options_;
  bool no_browser_ = false;
};

const Registration<LayoutCommand> kLayout(Topic::build, "layout",
                                          "Draw datazones, compile and inspect in a browser");

}  // namespace
}  // namespace underfoot::cli
