// underfoot merge: the shards of a compile to a database.

#include "cli/command.hpp"
#include "cli/compile_report.hpp"
#include "cli/terminal_reporter.hpp"
#include "compiler/shards/shards.hpp"

namespace underfoot::cli {
namespace {

class Merge : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Writes the same bytes as an ordinary compile, and needs none of the sources. Shards that\n"
        "are missing, repeated, damaged or stale are refused by name.");
    syntax.positional("PART", parts_, "The files of `compile --shard`, in any order")
        .required()
        .repeatable();
    syntax.option("-o,--output", "OUT.ufdb", output_, "The database to write").required();
    syntax.option("--threads", "N", options_.threads, "Default: one for each core")
        .between(1, 1024);
    syntax.flag("--json", json_, "Print the result as one JSON object");
    syntax.example("underfoot merge parts/* -o county.ufdb");
  }

  ExitStatus run() override {
    TerminalReporter reporter;
    const CompileResult result = merge_shards(parts_, output_, options_, reporter);
    reporter.wipe();
    print_compile_report(output_, result, json_);
    return ExitStatus::done;
  }

  std::vector<std::filesystem::path> parts_;
  std::filesystem::path output_;
  CompileOptions options_;
  bool json_ = false;
};

const Registration<Merge> kMerge(Topic::build, "merge",
                                 "Join the shards of a compile into a database");

}  // namespace
}  // namespace underfoot::cli
