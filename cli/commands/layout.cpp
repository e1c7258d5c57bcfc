// underfoot layout: the Datazone Layout Tool.

#include <cstdlib>

#include "base/os/child_process.hpp"
#include "base/os/process.hpp"
#include "cli/command.hpp"
#include "cli/input_argument.hpp"
#include "cli/output.hpp"
#include "layout-tool/server/tool.hpp"

namespace underfoot::cli {
namespace {

bool has_desktop() {
  return os::is_terminal(stdout) &&
         (std::getenv("DISPLAY") != nullptr || std::getenv("WAYLAND_DISPLAY") != nullptr);
}

/// The shell starts it in the background and ends, so that the browser outlives this program.
void open_browser(const std::string& url) {
  ChildProcess({"sh", "-c", R"(xdg-open "$0" >/dev/null 2>&1 &)", url}).wait();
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
    tool::run_tool(options_, ready, os::catch_stop_signals());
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
