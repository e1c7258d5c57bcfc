#include "cli/tools/demo/demo.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <optional>

#include "base/error.hpp"
#include "base/os/child_process.hpp"
#include "base/os/process.hpp"
#include "base/os/replacing_file.hpp"
#include "base/text/shell_word.hpp"
#include "cli/tools/demo/crossing.hpp"
#include "cli/tools/demo/picture.hpp"
#include "cli/tools/demo/valley.hpp"
#include "cli/tools/drive/drive.hpp"
#include "compiler/compile.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/plan/zoning.hpp"
#include "compiler/recommendation.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;
using Say = std::function<void(const std::string&)>;

constexpr const char* kMemory = "6M";
constexpr DriveOptions kCar{.speed = 20, .rate = 1000};
constexpr double kFording = 0.5, kStage = 3;
/// The ford's west bank, and the way that trucks take down it.
constexpr Box kBank{valley::kFord.x - 36, valley::kFord.y - 6, valley::kFord.x - 10,
                    valley::kFord.y + 6};
constexpr Point kBankTop{kBank.xmin + 1, valley::kFord.y + 2},
    kBankFoot{kBank.xmax - 1, valley::kFord.y + 2};

class Stopped : public std::exception {};

/// Lets Ctrl-C end the compiler's work.
class StoppingReporter : public Reporter {
 public:
  explicit StoppingReporter(const std::atomic<bool>& stop) : stop_(stop) {}
  void progress(std::string_view /*stage*/, uint64_t /*done*/, uint64_t /*total*/) override {
    if (stop_) throw Stopped();
  }

 private:
  const std::atomic<bool>& stop_;
};

/// The folder that the user named, or else a new one that goes unless the demo gets to its end.
class Workspace {
 public:
  explicit Workspace(const fs::path& keep) : path_(keep), temporary_(keep.empty()) {
    if (temporary_) {
      const char* parent = std::getenv("TMPDIR");
      std::string name = fs::path(parent != nullptr ? parent : "/tmp") / "underfoot-demo-XXXXXX";
      if (!os::make_unique_folder(name)) {
        throw Error(Fault::io, fmt::format("{}: cannot be made: {}; set TMPDIR to another folder",
                                           name, errno_text(errno)));
      }
      path_ = name;
      return;
    }
    std::error_code problem;
    fs::create_directories(keep, problem);
    if (problem || !fs::is_empty(keep, problem)) {
      throw Error(Fault::io, fmt::format("{}: {}; name a new folder", keep.string(),
                                         problem ? problem.message() : "is not empty"));
    }
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    std::error_code ignored;
    if (temporary_) fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }
  void keep() { temporary_ = false; }

 private:
  fs::path path_;
  bool temporary_;
};

std::string answers_text(const DriveReport& report) {
  const uint64_t coarse = report.answers_with(UF_COARSE);
  if (report.degraded == 0) return fmt::format("{} answers, all exact", report.queries);
  return fmt::format("{} answers: {} exact, {} flagged as coarse and within {:.2f} m",
                     report.queries, report.queries - report.degraded, coarse,
                     report.largest_error);
}

template <class Work>
double seconds_of(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

uf_event event_of(int kind, uint32_t given) {
  auto event = uf::sized<uf_event>();
  event.kind = kind, event.given = given;
  return event;
}

class Demo {
 public:
  Demo(const DemoOptions& options, const Say& say, const std::atomic<bool>& stop)
      : options_(options), say_(say), stop_(stop), reporter_(stop), workspace_(options.keep) {}

  void run() {
    heading("Generate a valley");
    const fs::path layout = valley::write_sources(workspace_.path());
    detail("1 x 1 km of eroded hills, a river with a ford, a bridge, and an ISO 8608 class D lane");
    detail("an OpenDRIVE road climbs the hills, which are cut and filled to meet it");
    compile_terrain(scan(layout));

    heading(fmt::format("Serve it from {}iB of shared memory", kMemory));
    start_server();
    const uf::Terrain terrain = uf::Terrain::attach(name_);
    detail(fmt::format("the loader is process {}, with room for {} of the {} pages", server_->pid(),
                       terrain.health().slots, terrain.info().pages));

    heading(fmt::format("Drive from process {}: four wheels at {} Hz and {} m/s", os::process_id(),
                        kCar.rate, kCar.speed));
    const std::vector<PointRow> by_ford = plan(terrain);
    Drive drive(terrain, Path(by_ford, "the demo's route"), kCar);
    drive_and_measure(terrain, drive);

    leave_ruts(terrain);
    flood_the_ford(terrain);
    const std::vector<PointRow> by_bridge = plan(terrain);
    burn_the_wood(terrain);
    write_picture(
        file("valley.png"), database(), name_,
        std::array{DrawnRoute{by_ford, {255, 255, 255}}, DrawnRoute{by_bridge, {255, 196, 0}}});
    outlive_the_loader(terrain, drive);
    workspace_.keep();
    say_what_next(layout);
  }

 private:
  void heading(const std::string& text) {
    if (stop_) throw Stopped();
    say_(fmt::format("{}. {}", ++step_, text));
  }

  void detail(const std::string& text) {
    if (stop_) throw Stopped();
    say_("   " + text);
  }

  fs::path file(const char* name) const { return fs::absolute(workspace_.path() / name); }
  fs::path database() const { return file("valley.ufdb"); }

  /// Returns the layout that the scanner recommends.
  fs::path scan(const fs::path& layout) {
    const Scene scene = open_scene(read_layout(layout), reporter_);
    heading(fmt::format("Scan it for the zones that hold {} mm",
                        1000 * scene.layout.tolerance.value_or(0)));
    Scan advice;
    const double took = seconds_of([&] { advice = scan_source(scene, reporter_); });
    const std::vector<Zone> zones = plan_terrain(scene, advice.zones).zones;
    const auto [finest, coarsest] = std::ranges::minmax(zones, {}, &Zone::level);
    detail(fmt::format("{} zones, with posts from {} to {} m apart, in {:.1f} s", zones.size(),
                       scene.lattice.spacing(finest.level), scene.lattice.spacing(coarsest.level),
                       took));
    replace_file(file("scanned.toml"),
                 layout_text(recommended_layout(scene, advice), workspace_.path()));
    return file("scanned.toml");
  }

  void compile_terrain(const fs::path& layout) {
    heading("Compile it");
    CompileResult result;
    const double took = seconds_of([&] {
      result = compile(open_scene(read_layout(layout), reporter_), database(), {}, reporter_);
    });
    detail(
        fmt::format("{} posts became {} in {:.1f} s", result.posts, size_text(result.bytes), took));
  }

  void start_server() {
    server_.emplace(std::vector<std::string>{options_.program, "serve", database(), "--name", name_,
                                             "--memory", kMemory, "--journal", file("run.ufj"),
                                             "--soil", "32M", "--ruts", file("ford.ruts")});
    if (!server_->await_ready()) {
      throw Error(Fault::io, "the demo's server did not start: " + server_->last_words());
    }
  }

  std::vector<PointRow> plan(const uf::Terrain& terrain) {
    auto request = uf::sized<uf_route_request>();
    request.from[0] = valley::kStart.x, request.from[1] = valley::kStart.y;
    request.to[0] = valley::kGoal.x, request.to[1] = valley::kGoal.y;
    request.ford = kFording;
    const uf::Route route = terrain.route(request);
    std::vector<PointRow> points;
    for (size_t k = 0; k < route->points; ++k)
      points.push_back({route->x[k], route->y[k], route->z[k]});
    const auto passes = [&](Point place) {
      return std::ranges::any_of(
          points, [&](const PointRow& p) { return std::hypot(p.x - place.x, p.y - place.y) < 15; });
    };
    detail(fmt::format("the route across the valley is {:.0f} m long{}{}", route->length,
                       passes(valley::kFord) ? ", through the ford" : "",
                       passes(valley::kBridge) ? ", over the bridge" : ""));
    return points;
  }

  void drive_and_measure(const uf::Terrain& terrain, Drive& drive) {
    Wheel last;
    const DriveReport report = drive.run(
        2, Pace::real_time, stop_,
        [&last](double /*seconds*/, auto vehicles) { last = vehicles.front().wheels().front(); });
    detail(answers_text(report));
    const Latency& ns = report.latency;
    detail(fmt::format("a tick took {} ns at the median, {} ns at p99 and {} ns at most", ns.p50,
                       ns.p99, ns.max));
    const uf_sample& ground = last.ground;
    detail(fmt::format("under the front left wheel: {} at z = {:.3f} m, friction {:.2f}",
                       terrain.material(ground.material).name, ground.z, ground.friction));
  }

  void leave_ruts(const uf::Terrain& terrain) {
    heading("Turn the ford's bank to mud, and send trucks down it");
    uf_event mud = event_of(UF_EVENT_PATCH, UF_GIVEN_BOUNDS);
    std::ranges::copy(std::array{kBank.xmin, kBank.ymin, kBank.xmax, kBank.ymax}, mud.bounds);
    mud.material = "mud";
    terrain.apply(mud);
    unrutted_height_ = mean_track_height(terrain, kBankTop, kBankFoot);
    const double first = cross_soft_ground(terrain, kBankTop, kBankFoot);
    const double second = cross_soft_ground(terrain, kBankTop, kBankFoot);
    detail(
        fmt::format("the first leaves ruts {:.0f} mm deep; the second sinks only {:.0f} mm further",
                    1000 * first, 1000 * second));
    cross_soft_ground(terrain, {kBankTop.x, kBank.ymin + 1.5}, {kBankFoot.x, kBank.ymin + 4});
    write_close_up(file("ford.png"), terrain, kBank.grown(3));
  }

  static std::string water_text(const uf::Terrain& terrain, Point place) {
    uf::Cursor cursor = terrain.cursor();
    cursor.wait(place.x, place.y, 1, 10);
    const uf_sample top = cursor.query(place.x, place.y);
    if ((top.overlay & UF_FLOODED) == 0) return "dry";
    return fmt::format("under {:.2f} m of water", top.water_depth);
  }

  void flood_the_ford(const uf::Terrain& terrain) {
    uf_event flood = event_of(UF_EVENT_FLOOD, UF_GIVEN_STAGE);
    flood.stage = kStage;
    heading(fmt::format("Raise the river by {} m", flood.stage));
    uf_hazards after{};
    const double took = seconds_of([&] { after = terrain.apply(flood); });
    detail(fmt::format("{:.1f} ha flooded, journalled and published in {:.1f} ms",
                       after.flooded_area / 1e4, 1000 * took));
    detail(fmt::format("the ford is {}, and the bridge is {}", water_text(terrain, valley::kFord),
                       water_text(terrain, valley::kBridge)));
  }

  void burn_the_wood(const uf::Terrain& terrain) {
    heading("Set the forest on fire");
    uf_event fire = event_of(UF_EVENT_FIRE, UF_GIVEN_AT | UF_GIVEN_RADIUS);
    fire.at[0] = valley::kWood.x, fire.at[1] = valley::kWood.y, fire.radius = 140;
    uf_hazards after{};
    const double took = seconds_of([&] { after = terrain.apply(fire); });
    detail(fmt::format("{:.1f} ha burned in {:.1f} ms", after.burned_area / 1e4, 1000 * took));
  }

  void outlive_the_loader(const uf::Terrain& terrain, Drive& drive) {
    drive.get_ready();
    heading("Kill the loader with SIGKILL, and drive on");
    server_->kill();
    detail("the next second: " + answers_text(drive.run(1, Pace::real_time, stop_)));
    detail("the next 250 m, past what was loaded: " +
           answers_text(drive.run(250 / kCar.speed, Pace::unpaced, stop_)));

    heading("Start the loader again; the vehicle stays attached");
    start_server();
    drive.get_ready();
    detail(answers_text(drive.run(0.5, Pace::real_time, stop_)));
    detail(fmt::format("the journal brought back {} events, so the ford is still {}",
                       terrain.hazards().generation, water_text(terrain, valley::kFord)));
    detail(
        fmt::format("the ruts on its bank are still {:.0f} mm deep",
                    1000 * (unrutted_height_ - mean_track_height(terrain, kBankTop, kBankFoot))));
  }

  void say_what_next(const fs::path& layout) {
    say_("");
    say_("The picture is " + file("valley.png").string() +
         ", and ford.png beside it shows the ruts");
    say_("To edit, inspect and flood this terrain in a browser:");
    say_(fmt::format("  {} layout {}", shell_word(options_.program),
                     shell_word(fs::absolute(layout))));
  }

  const DemoOptions& options_;
  const Say& say_;
  const std::atomic<bool>& stop_;
  StoppingReporter reporter_;
  Workspace workspace_;
  const std::string name_ = fmt::format("demo-{}", os::process_id());
  std::optional<ChildProcess> server_;
  int step_ = 0;
  double unrutted_height_ = 0;
};

}  // namespace

void run_demo(const DemoOptions& options, const Say& say, const std::atomic<bool>& stop) {
  try {
    Demo(options, say, stop).run();
  } catch (const Stopped&) {
    say("Stopped.");
  }
}

}  // namespace underfoot
