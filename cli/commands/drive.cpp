// underfoot drive: a paced vehicle client.

#include "cli/tools/drive/drive.hpp"

#include <set>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/overwrite.hpp"
#include "cli/points_argument.hpp"
#include "cli/route_argument.hpp"
#include "cli/sample_csv.hpp"
#include "cli/terminal_reporter.hpp"
#include "cli/terrain_argument.hpp"
#include "cli/tools/drive/navigator.hpp"
#include "cli/trace.hpp"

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

void add_routes(const Navigator& navigator, Json& json) {
  json.set("replans", navigator.replans());
  json.set("arrived", navigator.arrived());
  json.set("stranded", navigator.stranded());
}

void print_routes(const Navigator& navigator) {
  print_row("routes", fmt::format("planned again {}; {} arrived, {} stranded",
                                  counted(navigator.replans(), "time"), navigator.arrived(),
                                  navigator.stranded()));
}

/// Prints a line of JSON at the start, and whenever vehicles get new routes or arrive.
class DriveProgress {
 public:
  void report(const Navigator& navigator, std::span<const Vehicle> vehicles) {
    const std::pair now{navigator.replans(), navigator.arrived()};
    if (std::exchange(reported_, now) == now) return;
    Json routes = Json::array();
    std::set<const Path*> listed{nullptr};
    for (const Vehicle& vehicle : vehicles) {
      if (!listed.insert(vehicle.way_ahead()).second) continue;
      Json route = Json::array();
      for (const PointRow& p : vehicle.way_ahead()->points()) {
        route.push(Json::array_of(std::array{p.x, p.y, p.z}));
      }
      routes.push(std::move(route));
    }
    Json json = Json::object({{"vehicles", uint64_t{vehicles.size()}}});
    add_routes(navigator, json);
    json.set("why", navigator.stranded() > 0 ? navigator.why_stranded() : "");
    json.set("routes", std::move(routes));
    print_json(json);
    flush_output();
  }

 private:
  std::optional<std::pair<uint32_t, uint32_t>> reported_;
};

class DriveCommand : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Each vehicle queries four wheels a tick. It laps a closed path, and reverses at the\n"
        "ends of an open one. With --from and --to, or --replan, it goes one way, and finds a new\n"
        "route after each event. --events happen on the drive's clock, unless --time holds one\n"
        "moment of them. Ctrl-C ends the drive and prints its report.");
    terrain_.declare(syntax);
    syntax.option("--path", "FILE", path_, "CSV x, y and optionally z, GeoJSON or GPX");
    syntax.flag("--replan", replan_, "After each event, find a route to the path's end");
    route_.declare(syntax, false);
    syntax.option("--vehicle", "FILE", vehicle_file_, "Its quickest routes, and its wheels (TOML)");
    syntax.flag("--press-ruts", press_ruts_, "Leave ruts in a server's soft soil");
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
    syntax.flag("--progress", progress_, "Print a line of JSON for each new route and arrival");
    syntax.flag("--json", json_, "Print the report as one JSON object");
    declare_point_file(syntax, coordinates_);
    syntax.example("underfoot drive --attach site --path lap.csv --speed 25 --vehicles 4 --strict");
    syntax.example("underfoot drive --attach site --from 100,200 --to 1900,1700 --speed 15");
  }

  ExitStatus run() override {
    if (options_.speed == 0 && !duration_) throw Error("--speed 0 never arrives; add --duration S");
    check_way();
    options_.hints = !no_hints_;
    options_.one_way = replan_ || route_.has_to();
    const Pace pace = unpaced_ ? Pace::unpaced : Pace::real_time;
    // A trial, so that an event that is refused stops the start and not the drive.
    const uint32_t events = terrain_.has_timeline() ? terrain_.open().generation() : 0;
    const uf::Terrain terrain = open_terrain();
    if (!vehicle_file_.empty()) vehicle_ = uf::load_vehicle(vehicle_file_);
    if (press_ruts_) options_.tyre = tyre_for(terrain);
    std::optional<Navigator> navigator;
    const std::optional<Path> path = first_path(terrain, pace, navigator);
    if (!path) return ExitStatus::check_failed;

    const DriveReport report = drive(terrain, *path, pace, navigator ? &*navigator : nullptr);
    if (json_) {
      Json json = report_json(options_, pace, report);
      if (navigator) add_routes(*navigator, json);
      print_json(json);
    } else {
      print_report(options_, pace, report);
      if (navigator) print_routes(*navigator);
    }
    if (terrain.generation() < events) {
      print_message("note", fmt::format("the drive ended before {} of the {} in {}; drive for "
                                        "longer, or hold a later moment with --time T",
                                        events - terrain.generation(), counted(events, "event"),
                                        terrain_.events().string()));
    }
    if (navigator && navigator->stranded() > 0) {
      print_message("error", navigator->why_stranded());
      return ExitStatus::check_failed;
    }
    return strict_ && report.degraded > 0 ? ExitStatus::check_failed : ExitStatus::done;
  }

  void check_way() const {
    if (route_.has_from() != route_.has_to() || route_.has_to() == !path_.empty()) {
      throw Error(
          "give either --path FILE, or both --from and --to (see `underfoot drive --help`)");
    }
    if (route_.has_limits() && !route_.has_to() && !replan_) {
      throw Error("--max-slope and --ford limit a route; add --replan, or give --from and --to");
    }
    if (route_.has_to() || replan_) return;
    if (progress_) throw Error("--progress tells of routes; add --replan, or give --from and --to");
    if (!vehicle_file_.empty() && !press_ruts_) {
      throw Error("--vehicle does nothing on a fixed path; add --replan or --press-ruts");
    }
  }

  Tyre tyre_for(const uf::Terrain& terrain) const {
    if (terrain.soil_info().memory == 0) {
      throw Error("--press-ruts: the ground is rigid; --attach to a server that has --soil");
    }
    if (options_.rate < 500)
      throw Error("--press-ruts: soil is stiff; give a --rate of 500 or more");
    if (!vehicle_) return {};
    return {vehicle_->mass / vehicle_->wheels, vehicle_->wheel_radius, vehicle_->wheel_width};
  }

  /// Empty if there is no route. Makes the navigator if the drive needs one.
  std::optional<Path> first_path(const uf::Terrain& terrain, Pace pace,
                                 std::optional<Navigator>& navigator) {
    const TerrainFrame frame = frame_of(terrain);
    uf_route_request request = route_.request(coordinates_, frame);
    if (vehicle_) route_.give_vehicle(*vehicle_, request);
    if (route_.has_to()) {
      const uf::Route route = find_route(terrain, request);
      if (!route) return std::nullopt;
      if (route->length == 0) throw Error("--from and --to are one point; move one of them");
      navigator.emplace(terrain, request, route->generation, options_.vehicles, pace);
      return path_of(*route);
    }
    TerminalReporter reporter;
    Path path(read_terrain_path(path_, coordinates_, frame, reporter), path_.string());
    if (!replan_) return path;
    if (path.closed())
      throw Error(path_.string() + ": a lap has no end to plan for; leave out --replan");
    const PointRow goal = path.at(path.length());
    request.to[0] = goal.x, request.to[1] = goal.y;
    request.has_to_z = 1, request.to_z = goal.z;
    navigator.emplace(terrain, request, uf_generation(terrain.get()), options_.vehicles, pace);
    return path;
  }

  uf::Terrain open_terrain() const {
    if (memory_ && terrain_.attached()) {
      throw Error("--memory: an attached terrain has its server's; give it to `underfoot serve`");
    }
    auto options = uf::sized<uf_options>();
    options.mode = unpaced_ ? UF_MODE_BLOCKING : UF_MODE_REALTIME;
    options.max_cursors = options_.vehicles;
    options.memory = memory_.value_or(Size{}).bytes;
    return terrain_.open(options, 0);
  }

  DriveReport drive(const uf::Terrain& terrain, const Path& path, Pace pace,
                    Navigator* navigator) const {
    std::optional<Trace> trace;
    if (!trace_.empty()) {
      refuse_to_overwrite(path_, trace_);
      refuse_to_overwrite(vehicle_file_, trace_);
      terrain_.refuse_to_overwrite(trace_);
      trace.emplace(trace_, terrain);
    }
    Drive drive(terrain, path, options_);
    DriveProgress progress;
    const auto steer = [&](double seconds, std::span<Vehicle> vehicles) {
      if (terrain_.has_timeline()) terrain.advance(seconds);
      if (navigator == nullptr) return true;
      navigator->steer(seconds, vehicles);
      if (progress_) progress.report(*navigator, vehicles);
      // Within a duration, a stranded vehicle waits for the next event.
      return navigator->arrived() + (duration_ ? 0 : navigator->stranded()) < vehicles.size();
    };
    const DriveReport report = drive.run(
        duration_.value_or(navigator != nullptr ? INFINITY : path.length() / options_.speed), pace,
        os::catch_stop_signals(),
        [&trace](double seconds, std::span<const Vehicle> vehicles) {
          if (trace) trace->add(seconds, vehicles);
        },
        steer);
    if (trace) trace->commit();
    return report;
  }

  TerrainArgument terrain_;
  RouteArgument route_;
  PointOptions coordinates_;
  std::filesystem::path path_, trace_, vehicle_file_;
  std::optional<uf_vehicle> vehicle_;
  DriveOptions options_;
  std::optional<double> duration_;
  std::optional<Size> memory_;
  bool replan_ = false, unpaced_ = false, no_hints_ = false, strict_ = false, json_ = false;
  bool press_ruts_ = false, progress_ = false;
};

const Registration<DriveCommand> kDrive(Topic::run, "drive",
                                        "Drive vehicles along a path and measure their queries");

}  // namespace
}  // namespace underfoot::cli
