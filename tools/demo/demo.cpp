#include "tools/demo/demo.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <optional>

#include "compiler/build/compile.hpp"
#include "compiler/layout/layout_file.hpp"
#include "format/error.hpp"
#include "format/replacing_file.hpp"
#include "tools/demo/terrain.hpp"
#include "tools/drive/drive.hpp"
#include "tools/process/child_process.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;
using Say = std::function<void(const std::string&)>;

constexpr const char* kMemory = "8M";
constexpr DriveOptions kCar{.speed = 30, .rate = 1000};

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

/// The folder that the user wants kept, or else a temporary one.
class Workspace {
 public:
  explicit Workspace(const fs::path& keep) : path_(keep), temporary_(keep.empty()) {
    if (temporary_) {
      const char* parent = std::getenv("TMPDIR");
      std::string name = fs::path(parent != nullptr ? parent : "/tmp") / "underfoot-demo-XXXXXX";
      if (::mkdtemp(name.data()) == nullptr) {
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

class Demo {
 public:
  Demo(const DemoOptions& options, const Say& say, const std::atomic<bool>& stop)
      : options_(options), say_(say), stop_(stop), workspace_(options.keep) {}

  void run() {
    heading("Make a terrain");
    const DemoTerrain sources = write_demo_terrain(workspace_.path());
    detail(sources.description);
    compile_terrain(sources.layout);

    heading(fmt::format("Serve it from {}iB of shared memory", kMemory));
    start_server();
    const uf::Terrain terrain = uf::Terrain::attach(name_);
    detail(fmt::format("the loader is process {}, with room for {} of the {} pages", server_->pid(),
                       terrain.health().slots, terrain.info().pages));

    Drive drive(terrain, Path(sources.path, "the demo's path"), kCar);
    drive_and_measure(terrain, drive);
    outlive_the_loader(drive);
    if (!options_.keep.empty()) keep_path(sources.path);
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

  fs::path database() const { return fs::absolute(workspace_.path() / "demo.ufdb"); }

  void compile_terrain(const fs::path& layout) {
    heading("Compile it");
    StoppingReporter reporter(stop_);
    const auto start = std::chrono::steady_clock::now();
    const CompileResult result =
        compile(open_scene(read_layout(layout), reporter), database(), {}, reporter);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    detail(fmt::format("{} posts in {} zones became {} in {:.1f} s", result.posts, result.zones,
                       size_text(result.bytes), took.count()));
  }

  void start_server() {
    server_.emplace(std::vector<std::string>{options_.program, "serve", database(), "--name", name_,
                                             "--memory", kMemory});
    if (!server_->await_ready()) {
      throw Error(Fault::io, "the demo's server did not start: " + server_->last_words());
    }
  }

  void drive_and_measure(const uf::Terrain& terrain, Drive& drive) {
    heading(fmt::format("Drive from process {}: four wheels at {} Hz and {} m/s", ::getpid(),
                        kCar.rate, kCar.speed));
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

  void outlive_the_loader(Drive& drive) {
    heading("Kill the loader with SIGKILL, and drive on");
    server_->end(SIGKILL);
    detail("the next second: " + answers_text(drive.run(1, Pace::real_time, stop_)));
    detail("the next 750 m, past what was loaded: " +
           answers_text(drive.run(750 / kCar.speed, Pace::unpaced, stop_)));

    heading("Start the loader again; the vehicle stays attached");
    start_server();
    drive.get_ready();
    detail(answers_text(drive.run(0.5, Pace::real_time, stop_)));
  }

  void keep_path(const std::vector<PointRow>& path) {
    ReplacingFile file(workspace_.path() / "path.csv");
    file.append("x,y\n");
    for (const PointRow& point : path) file.append(fmt::format("{},{}\n", point.x, point.y));
    file.commit();
    say_(fmt::format("The sources, layout.toml, demo.ufdb and path.csv are in {}",
                     workspace_.path().string()));
  }

  const DemoOptions& options_;
  const Say& say_;
  const std::atomic<bool>& stop_;
  const Workspace workspace_;
  const std::string name_ = fmt::format("demo-{}", ::getpid());
  std::optional<ChildProcess> server_;
  int step_ = 0;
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
