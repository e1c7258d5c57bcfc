// An endless world under load: late answers at speed, memory over distance, and a query's cost.
//
//   bench_endless [SECONDS [KILOMETRES]]     default: 300 paced seconds, 1000 unpaced kilometres

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <numbers>

#include "bench/support/compile.hpp"
#include "bench/support/timing.hpp"
#include "cli/tools/drive/drive.hpp"
#include "compiler/compile.hpp"
#include "compiler/generate/generated_files.hpp"
#include "compiler/layout/layout_file.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;
using bench::Clock;
using bench::seconds_since;

constexpr DriveOptions kFleet{.speed = 60, .rate = 1000, .vehicles = 8};

/// A winding road so long that no vehicle reaches ground that another has crossed.
Path winding_road(double seconds) {
  const double length = kFleet.vehicles * (kFleet.speed * seconds + 2000);
  std::vector<PointRow> points;
  Point at;
  for (int step = 0; step * 10 <= length; ++step) {
    points.push_back({at.x, at.y});
    const double heading = 0.6 + 0.9 * std::sin(step / 40.0);
    at = {at.x + 10 * std::cos(heading), at.y + 10 * std::sin(heading)};
  }
  return {points, "the road"};
}

/// Returns the number of answers that were not exact.
uint64_t drive_paced(const fs::path& world, double seconds) {
  const testing::Served server(world, {"--memory", "64M"});
  const uf::Terrain terrain = uf::Terrain::attach(server.name());
  Drive drive(terrain, winding_road(seconds), kFleet);
  const std::atomic<bool> never{false};
  const DriveReport report = drive.run(seconds, Pace::real_time, never);
  fmt::print("{} vehicles at {} m/s for {} s, served from 64 MiB\n", kFleet.vehicles, kFleet.speed,
             seconds);
  fmt::print("  {} answers, {} coarse; {} pages generated\n", report.queries,
             report.answers_with(UF_COARSE), terrain.health().pages_loaded);
  return report.degraded;
}

double resident_mebibytes() {
  double size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * static_cast<double>(::sysconf(_SC_PAGESIZE)) / (1 << 20);
}

void drive_far(const fs::path& world, double kilometres) {
  auto options = uf::sized<uf_options>();
  options.memory = 64 << 20;
  const uf::Terrain terrain = uf::Terrain::open(world, options);
  uf::Cursor cursor = terrain.cursor();
  fmt::print("An unpaced drive in blocking mode, with 64 MiB\n");
  const Clock::time_point start = Clock::now();
  int64_t metres = 0;
  for (const double share : {0.01, 0.2, 0.4, 0.6, 0.8, 1.0}) {
    for (; static_cast<double>(metres) < share * kilometres * 1000; ++metres) {
      cursor.query(0.8 * static_cast<double>(metres), 0.6 * static_cast<double>(metres));
    }
    fmt::print("  {:6} km  {:7.2f} MiB resident\n", metres / 1000, resident_mebibytes());
  }
  const auto pages = static_cast<double>(terrain.health().pages_loaded);
  fmt::print("  {:.0f} us a page, with its streams\n", seconds_since(start) * 1e6 / pages);
}

/// Four wheels at 20 m/s and 1 kHz on a circle.
std::vector<Point> wheel_points() {
  constexpr int kTicks = 60000;
  std::vector<Point> points;
  for (int tick = 0; tick < kTicks; ++tick) {
    for (int wheel = 0; wheel < 4; ++wheel) {
      const double angle = 2 * std::numbers::pi * tick / kTicks + (wheel < 2 ? 0.014 : 0);
      const double radius = wheel % 2 == 0 ? 190 : 191.6;
      points.push_back({radius * std::cos(angle), radius * std::sin(angle)});
    }
  }
  return points;
}

double nanoseconds_a_query(uf::Cursor& cursor, const std::vector<Point>& points) {
  const Clock::time_point start = Clock::now();
  for (const Point& p : points) cursor.query(p.x, p.y);
  return seconds_since(start) * 1e9 / static_cast<double>(points.size());
}

void compare_with_a_file(const fs::path& world) {
  const fs::path file = world.parent_path() / "window.ufdb";
  const Layout layout =
      parse_layout("[[source]]\npath = \"world.ufdb\"\nbounds = [-256, -256, 256, 256]",
                   world.parent_path() / "window.toml");
  Reporter quiet;
  compile(open_scene(layout, quiet), file, {}, quiet);

  auto options = uf::sized<uf_options>();
  options.mode = UF_MODE_REALTIME;
  options.memory = 64 << 20;
  uf::Cursor generated = uf::Terrain::open(world, options).cursor();
  uf::Cursor stored = uf::Terrain::open(file, options).cursor();
  generated.wait(0, 0, 200, 60);
  stored.wait(0, 0, 200, 60);
  const std::vector<Point> points = wheel_points();
  double on_world = INFINITY, on_file = INFINITY;
  for (int run = 0; run < 30; ++run) {
    on_world = std::min(on_world, nanoseconds_a_query(generated, points));
    on_file = std::min(on_file, nanoseconds_a_query(stored, points));
  }
  fmt::print("A resident query\n  {:.1f} ns, and {:.1f} ns on a file: {:.2f} x ({} were coarse)\n",
             on_world, on_file, on_world / on_file, generated.counters().coarse);

  std::vector<Point> scattered;
  for (int k = 1; k <= 100000; ++k) scattered.push_back({k * 997.3, k * -613.7});
  fmt::print("A miss\n  {:.0f} ns\n", nanoseconds_a_query(generated, scattered));
}

}  // namespace
}  // namespace underfoot

int main(int argc, char** argv) try {
  const double seconds = argc > 1 ? std::strtod(argv[1], nullptr) : 300;
  const double kilometres = argc > 2 ? std::strtod(argv[2], nullptr) : 1000;
  if (!(seconds > 0 && seconds <= 86400 && kilometres >= 1 && kilometres <= 1e5)) {
    fmt::print(stderr, "usage: bench_endless [SECONDS [KILOMETRES]]\n");
    return 2;
  }
  const underfoot::testing::ScratchDir folder;
  const std::filesystem::path world = folder / "world.ufdb";
  underfoot::write_endless_world({}, world);
  underfoot::drive_far(world, kilometres);
  underfoot::compare_with_a_file(world);
  return underfoot::drive_paced(world, seconds) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
