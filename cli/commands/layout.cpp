// underfoot layout: the Datazone Layout Tool.

#include <cstdlib>

#include "base/error.hpp"
#include "base/os/child_process.hpp"
#include "base/os/process.hpp"
#include "base/os/replacing_file.hpp"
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

/// Opens the page in a browser. Any user can read a command line, so the browser is given a file
/// that only this user can read, which leads on to the address with its token.
class BrowserLaunch {
 public:
  BrowserLaunch() = default;
  BrowserLaunch(const BrowserLaunch&) = delete;
  BrowserLaunch& operator=(const BrowserLaunch&) = delete;
  ~BrowserLaunch() {
    std::error_code ignored;
    if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
  }

  /// Throws Error if the file cannot be written.
  void open(const std::string& url) {
    std::string folder =
        std::filesystem::absolute(os::scratch_folder()) / "underfoot-layout-XXXXXX";
    if (!os::make_unique_folder(folder)) {
      throw Error(Fault::io, os::scratch_folder() + ": cannot be written: " + errno_text(errno));
    }
    folder_ = folder;
    const std::string file = folder_ / "open.html";
    replace_file(file, fmt::format(R"(<!doctype html>
<meta http-equiv="refresh" content="0; url={0}">
<title>Underfoot</title>
<a href="{0}">Open the layout tool</a>
)",
                                   url));
    // The shell starts it in the background and ends, so that the browser outlives this program.
    ChildProcess({"sh", "-c", R"(xdg-open "$0" >/dev/null 2>&1 &)", file}).wait();
  }

 private:
  std::filesystem::path folder_;
};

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
    BrowserLaunch browser;
    const auto ready = [&](const std::string& url) {
      print("{}\n", url);
      flush_output();
      try {
        if (!no_browser_ && has_desktop()) browser.open(url);
      } catch (const Error& error) {
        print_message("warning", std::string(error.what()) + "; open the address yourself");
      }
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
