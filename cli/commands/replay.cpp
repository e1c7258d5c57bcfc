// underfoot replay: whether a drive's answers follow from the database and the journal.

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/trace.hpp"

namespace underfoot::cli {
namespace {

void print_report(const ReplayReport& report) {
  if (report.agrees()) {
    print("agrees: {} the same bit for bit, up to generation {}", counted(report.same, "answer"),
          report.last_generation);
  } else if (report.different == 0) {
    print("NOT CHECKED: the trace has no exact answer");
  } else {
    print("DIFFERS in {} of {}, first at {}", report.different,
          counted(report.same + report.different, "answer"), printable(report.first_difference));
  }
  if (report.degraded > 0) print("; left out {} degraded", report.degraded);
  print("\n");
}

class Replay : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Asks each question of the trace again, in the generation that answered it, with no\n"
        "server. Exits with 1 unless every answer that was not degraded has the same bits.");
    syntax.positional("FILE", file_, "The compiled terrain (.ufdb) of the run").required();
    syntax.option("--trace", "FILE", trace_, "From `underfoot drive --trace`").required();
    syntax.option("--journal,--events", "FILE", events_, "The run's journal, or its scenario");
    syntax.flag("--json", json_, "Print one JSON object");
    syntax.example("underfoot replay site.ufdb --trace trace.csv --journal run.ufj");
  }

  ExitStatus run() override {
    const uf::Terrain terrain = uf::Terrain::open(file_);
    if (!events_.empty()) terrain.load_events(events_);
    const ReplayReport report = replay_trace(trace_, terrain);
    if (json_) {
      print_json(Json::object(
          {{"agrees", report.agrees()},
           {"same", report.same},
           {"different", report.different},
           {"degraded", report.degraded},
           {"generation", report.last_generation},
           {"first_difference", report.different > 0 ? Json(report.first_difference) : Json()}}));
    } else {
      print_report(report);
    }
    return report.agrees() ? ExitStatus::done : ExitStatus::check_failed;
  }

  std::filesystem::path file_, trace_, events_;
  bool json_ = false;
};

const Registration<Replay> kReplay(Topic::run, "replay",
                                   "Check a drive's trace against the journal of its run");

}  // namespace
}  // namespace underfoot::cli
