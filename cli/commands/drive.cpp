// underfoot drive: a paced vehicle client.

#include "tools/drive/drive.hpp"

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/output.hpp"
#include "cli/overwrite.hpp"
#include "cli/sample_csv.hpp"
#include "cli/stop_signal.hpp"
#include "cli/terrain_argument.hpp"
#include "cli/trace.hpp"
#include "format/error.hpp"

namespace underfoot::cli {
namespace {

Json report_json(const DriveOptions& options, Pace pace, const DriveReport& report) {
  Json statuses = Json::object();
  for (const FlagWord& status : kStatusWords) {
    statuses.set(status.word, report.answers_with(status.flag));
  }
  const Latency& ns = report.latency;
  return Json::object({{"vehicles", options.vehicles},
                       {"speed", options.speed},
                       {"rate", options.rate},
                       {"paced", pace == Pace::real_time},
                       {"seconds", static_cast<double>(report.ticks) / options.rate},
                       {"ticks", report.ticks},
                       {"late_ticks", report.late_ticks},
                       {"queries", report.queries},
                       {"latency_ns", Json::object({{"p50", ns.p50},
                                                    {"p90", ns.p90},
                                                    {"p99", ns.p99},
                                                    {"p99.9", ns.p999},
                                                    {"max", ns.max}})},
                       {"degraded", report.degraded},
                       {"status", statuses},
                       {"largest_error", report.largest_error},
                       {"interrupted", report.interrupted}});
}

void print_report(const DriveOptions& options, Pace pace, const DriveReport& report) {
  print_row("drove",
            fmt::format("{} for {:.6g} s at {} m/s{}", counted(options.vehicles, "vehicle"),
                        static_cast<double>(report.ticks) / options.rate, options.speed,
                        report.interrupted ? ", until interrupted" : ""));
  print_row("ticks",
            fmt::format("{} at {} Hz, {}", report.ticks, options.rate,
                        pace == Pace::unpaced ? "unpaced"
                                              : fmt::format("{} begun late", report.late_ticks)));
  const Latency& ns = report.latency;
  print_row("latency", fmt::format("p50 {} ns, p90 {} ns, p99 {} ns, p99.9 {} ns, max {} ns a tick",
                                   ns.p50, ns.p90, ns.p99, ns.p999, ns.max));
  print_row("answers", fmt::format("{}, {} degraded", report.queries, report.degraded));
  for (const FlagWord& status : kStatusWords) {
    const uint64_t count = report.answers_with(status.flag);
    if (count == 0) continue;
    const std::string bound = fmt::format(", within {:.3g} m", report.largest_error);
    print_row("",
              fmt::format("{} {}{}", count, status.word, status.flag == UF_COARSE ? bound : ""));
  }
}

class DriveCommand : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Each vehicle queries four wheels a tick. It laps a closed path, and reverses at the\n"
        "ends of an open one. Ctrl-C ends the drive and prints its report.");
    terrain_.declare(syntax);
    syntax.option("--path", "FILE", path_, "Columns x, y, and optionally z to pick the level")
        .required();
    syntax.option("--speed", "M_PER_S", options_.speed, "Of every vehicle")
        .required()
        .between(0, 10000);
    syntax.option("--rate", "HZ", options_.rate, "Ticks a second (default 1000)").between(0.1, 1e6);
    syntax.option("--vehicles", "N", options_.vehicles, "Spread along the path (default 1)")
        .between(1, 4096);
    syntax.option("--duration", "S", duration_, "Default: the time that the path takes").positive();
    syntax.flag("--unpaced", unpaced_, "Do not wait for each tick's time; exact with a FILE");
    syntax.flag("--no-hints", no_hints_, "Leave the loader to estimate the motion");
    syntax.option("--memory", "SIZE", memory_, "The budget with a FILE (default 256M)");
    syntax.flag("--strict", strict_, "Exit with 1 if any answer is degraded");
    syntax.option("--trace", "FILE", trace_, "Write every wheel's every answer as CSV");
    syntax.flag("--json", json_, "Print the report as one JSON object");
    syntax.example("underfoot drive --attach site --path lap.csv --speed 25 --vehicles 4 --strict");
  }

  ExitStatus run() override {
    if (options_.speed == 0 && !duration_) throw Error("--speed 0 never arrives; add --duration S");
    options_.hints = !no_hints_;
    const Pace pace = unpaced_ ? Pace::unpaced : Pace::real_time;
    const DriveReport report = drive(open_terrain(), pace);
    if (json_) {
      print_json(report_json(options_, pace, report));
    } else {
      print_report(options_, pace, report);
    }
    return strict_ && report.degraded > 0 ? ExitStatus::check_failed : ExitStatus::done;
  }

  uf::Terrain open_terrain() const {
    if (memory_ && terrain_.attached()) {
      throw Error("--memory: an attached terrain has its server's; give it to `underfoot serve`");
    }
    auto options = uf::sized<uf_options>();
    options.mode = unpaced_ ? UF_MODE_BLOCKING : UF_MODE_REALTIME;
    options.max_cursors = options_.vehicles;
    options.memory = memory_.value_or(Size{}).bytes;
    return terrain_.open(options);
  }

  DriveReport drive(const uf::Terrain& terrain, Pace pace) const {
    const Path path(read_points(path_), path_.string());
    std::optional<Trace> trace;
    if (!trace_.empty()) {
      refuse_to_overwrite(path_, trace_);
      if (!terrain_.attached()) refuse_to_overwrite(terrain_.name(), trace_);
      refuse_to_overwrite(terrain_.events(), trace_);
      trace.emplace(trace_, terrain);
    }
    Drive drive(terrain, path, options_);
    const DriveReport report = drive.run(
        duration_ ? *duration_ : path.length() / options_.speed, pace, catch_stop_signals(),
        [&trace](double seconds, std::span<const Vehicle> vehicles) {
          if (trace) trace->add(seconds, vehicles);
        });
    if (trace) trace->commit();
    return report;
  }

  TerrainArgument terrain_;
  std::filesystem::path path_, trace_;
  DriveOptions options_;
  std::optional<double> duration_;
  std::optional<Size> memory_;
  bool unpaced_ = false, no_hints_ = false, strict_ = false, json_ = false;
};

const Registration<DriveCommand> kDrive(Topic::run, "drive",
                                        "Drive vehicles along a path and measure their queries");

}  // namespace
}  // namespace underfoot::cli
