// underfoot compile: sources to a database.

#include "compiler/compile.hpp"

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/input_argument.hpp"
#include "cli/output.hpp"
#include "cli/overwrite.hpp"
#include "cli/terminal_reporter.hpp"

namespace underfoot::cli {
namespace {

std::string tree_text(const CompileResult& result) {
  if (result.hazard_bytes == 0) return "";
  return fmt::format(" (the hazard tree adds {} and {:.2f} s)", size_text(result.hazard_bytes),
                     result.hazard_seconds);
}

Json volumes_json(const std::vector<FittedSource>& fitted) {
  Json list = Json::array();
  for (const FittedSource& source : fitted) {
    list.push(Json::object({{"source", source.name},
                            {"cut", source.cut},
                            {"fill", source.fill},
                            {"z", source.z ? Json(*source.z) : Json()}}));
  }
  return list;
}

class Compile : public Command {
  void declare(Syntax& syntax) override {
    syntax.option("-o,--output", "OUT.ufdb", output_, "The database to write").required();
    syntax.option("--threads", "N", options_.threads, "Default: one for each core")
        .between(1, 1024);
    syntax.flag("--no-hazards", no_hazards_,
                "Leave out the hazard tree, which floods, fires and routes need");
    syntax.flag("--json", json_, "Print the result as one JSON object");
    input_.declare(syntax);
    syntax.example("underfoot compile dem.tif -o site.ufdb --landcover nlcd.tif --legend nlcd");
    syntax.example(
        "underfoot compile road.crg --onto dem.tif --place 500,800 --combine follow -o site.ufdb");
    syntax.example("underfoot compile layout.toml -o site.ufdb");
  }

  ExitStatus run() override {
    const CompileResult result = compile_input();
    if (json_) {
      print_json(Json::object({{"output", output_.string()},
                               {"content_hash", result.content_hash},
                               {"bytes", result.bytes},
                               {"zones", result.zones},
                               {"pages", result.pages},
                               {"posts", result.posts},
                               {"tolerance", result.tolerance},
                               {"volumes", volumes_json(result.fitted)},
                               {"hazard_bytes", result.hazard_bytes},
                               {"hazard_seconds", result.hazard_seconds}}));
    } else {
      print("{}: {}, {}, {}, {}, content {}\n", printable(output_.string()),
            counted(result.zones, "zone"), counted(result.pages, "page"),
            counted(result.posts, "post"), size_text(result.bytes) + tree_text(result),
            result.content_hash);
    }
    return ExitStatus::done;
  }

  CompileResult compile_input() const {
    Layout layout = input_.layout();
    if (no_hazards_) layout.hazards = false;
    refuse_to_overwrite(layout, output_);
    TerminalReporter reporter;
    return compile(open_scene(layout, reporter), output_, options_, reporter);
  }

  InputArgument input_;
  std::filesystem::path output_;
  CompileOptions options_;
  bool json_ = false, no_hazards_ = false;
};

const Registration<Compile> kCompile(Topic::build, "compile",
                                     "Compile elevation, meshes and land cover to a database");

}  // namespace
}  // namespace underfoot::cli
