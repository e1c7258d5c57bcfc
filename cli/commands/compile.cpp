// underfoot compile: sources to a database.

#include "compiler/compile.hpp"

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/compile_report.hpp"
#include "cli/input_argument.hpp"
#include "cli/output.hpp"
#include "cli/overwrite.hpp"
#include "cli/terminal_reporter.hpp"
#include "compiler/shards/shards.hpp"

namespace underfoot::cli {
namespace {

Shard parse_shard(const std::string& text) {
  const size_t slash = text.find('/');
  Shard shard;
  try {
    parse_value(text.substr(0, slash), shard.index);
    parse_value(slash == std::string::npos ? "" : text.substr(slash + 1), shard.count);
  } catch (const Error&) {
    throw Error(fmt::format("'{}' is not K/N, such as 0/8 for the first of 8 shards", text));
  }
  if (shard.count < 1 || shard.count > kMaxShards)
    throw Error(fmt::format("N is {}, and must be from 1 to {}", shard.count, kMaxShards));
  if (shard.index >= shard.count) {
    throw Error(fmt::format("K counts from 0, so the last of {0} shards is {1}/{0}, not {2}",
                            shard.count, shard.count - 1, text));
  }
  return shard;
}

class Compile : public Command {
  void declare(Syntax& syntax) override {
    syntax.option("-o,--output", "OUT.ufdb", output_, "The database to write").required();
    syntax.option("--threads", "N", options_.threads, "Default: one for each core")
        .between(1, 1024);
    syntax.flag("--no-hazards", no_hazards_,
                "Leave out the hazard tree, which floods, fires and routes need");
    syntax.flag("--json", json_, "Print the result as one JSON object");
    const std::string heading = "On many machines";
    syntax
        .action("--shard", "K/N", "Write only shard K of N, from 0, for `underfoot merge`",
                [this](const std::string& text) { shard_ = parse_shard(text); })
        .under(heading);
    syntax.option("--plan", "FILE", plan_, "The plan that shards share (default: beside -o)")
        .under(heading);
    syntax.flag("--plan-only", plan_only_, "Write only that plan, ahead of the shards")
        .under(heading);
    input_.declare(syntax);
    syntax.example("underfoot compile dem.tif -o site.ufdb --landcover nlcd.tif --legend nlcd");
    syntax.example(
        "underfoot compile road.crg --onto dem.tif --place 500,800 --combine follow -o site.ufdb");
    syntax.example("underfoot compile layout.toml -o site.ufdb");
    syntax.example("underfoot compile layout.toml -o parts/3 --shard 3/8");
  }

  ExitStatus run() override {
    if (plan_only_ && (shard_ || !plan_.empty()))
      throw Error("--plan-only writes the plan of all shards to -o; leave out --shard and --plan");
    if (!plan_.empty() && !shard_) throw Error("--plan applies only with --shard");
    Layout layout = input_.layout();
    if (no_hazards_) layout.hazards = false;
    refuse_to_overwrite(layout, output_);
    TerminalReporter reporter;
    if (plan_only_ || shard_) {
      const ShardResult result =
          shard_ ? compile_shard(layout, *shard_, plan_, output_, options_, reporter)
                 : plan_shards(layout, output_, options_, reporter);
      reporter.wipe();
      print_part(result);
    } else {
      const CompileResult result =
          compile(open_scene(layout, reporter), output_, options_, reporter);
      reporter.wipe();
      print_compile_report(output_, result, json_);
    }
    return ExitStatus::done;
  }

  void print_part(const ShardResult& result) const {
    if (json_) {
      return print_json(Json::object({{"output", output_.string()},
                                      {"shard", shard_ ? Json(shard_->index) : Json()},
                                      {"shards", shard_ ? Json(shard_->count) : Json()},
                                      {"pages", result.pages},
                                      {"bytes", result.bytes}}));
    }
    print("{}: {} {}, {}\n", printable(output_.string()),
          shard_ ? fmt::format("shard {}/{},", shard_->index, shard_->count) : "the plan of",
          counted(result.pages, "page"), size_text(result.bytes));
  }

  InputArgument input_;
  std::filesystem::path output_, plan_;
  std::optional<Shard> shard_;
  CompileOptions options_;
  bool json_ = false, no_hazards_ = false, plan_only_ = false;
};

const Registration<Compile> kCompile(Topic::build, "compile",
                                     "Compile elevation, meshes and land cover to a database");

}  // namespace
}  // namespace underfoot::cli
