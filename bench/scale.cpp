// How compiling and querying grow with the area, then an erratic fleet on the largest terrain,
// served cold. --side=N and --seconds=S change it. It needs 6 GB in the temporary folder.
#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "bench/support/compile.hpp"
#include "bench/support/fleet.hpp"
#include "bench/support/fractal.hpp"
#include "bench/support/program.hpp"
#include "bench/support/race.hpp"
#include "tests/support/files.hpp"

using namespace underfoot;
using namespace underfoot::bench;

namespace {

std::filesystem::path compile_square(const std::filesystem::path& folder, int side) {
  const auto raster = write_fractal(folder, side);
  std::filesystem::path database = folder / fmt::format("{}.ufdb", side);
  const CompileCost cost = compile(raster, database, {"--no-hazards"});
  std::filesystem::remove(raster);
  const double posts = double{1} * side * side;
  fmt::print("{0} x {0}: {1:.1f} s; {2:.1f} s of CPU, or {3:.1f} ns a post; {4:.2f} bytes a post\n",
             side, cost.seconds, cost.cpu_seconds, cost.cpu_seconds / posts * 1e9,
             static_cast<double>(std::filesystem::file_size(database)) / posts);
  report_at_most("  peak memory, MB", cost.peak_bytes / 1e6, 1000);
  return database;
}

void race_queries(Race& race, const std::vector<std::filesystem::path>& databases,
                  int smallest_side) {
  Workload drive = drive_workload(smallest_side - 1);
  drive.set_hub_heights([](double, double) { return uf::kTop; });
  const Point centre{smallest_side / 2.0, smallest_side / 2.0};
  std::vector<std::unique_ptr<testing::Served>> servers;
  std::vector<uf::Cursor> cursors;
  for (const auto& database : databases) {
    servers.push_back(std::make_unique<testing::Served>(database));
    cursors.push_back(uf::Terrain::attach(servers.back()->name()).cursor());
    // The workload runs far faster than any vehicle, so all of its ring is loaded first.
    cursors.back().wait(centre.x, centre.y, 0.3 * smallest_side, 60);
    race.add_queries("DRIVE on " + database.stem().string(), drive, cursors.back());
  }
  race.run();
  for (const uf::Cursor& cursor : cursors) {
    if (cursor.counters().coarse != 0) throw std::runtime_error("an answer was coarse");
  }
}

void run(int argc, char** argv) {
  Race race(argc, argv);
  const testing::ScratchDir folder;
  const double side = number_option(argc, argv, "side", 32768);
  std::vector<std::filesystem::path> databases;
  for (const double share : {0.01, 0.1, 1.0}) {
    databases.push_back(compile_square(folder.path(), static_cast<int>(side * std::sqrt(share))));
  }
  race_queries(race, databases, static_cast<int>(side / 10));

  drop_from_page_cache(databases.back());
  const auto start = std::chrono::steady_clock::now();
  const testing::Served server(databases.back(), {"--memory", "256M"});
  report_at_most("seconds until `ready`, cold",
                 std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                 1);
  const FleetPlan plan{.server = server.name(),
                       .seconds = number_option(argc, argv, "seconds", 600),
                       .erratic = true};
  report_fleet(plan, run_fleet(plan));
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] { run(argc, argv); });
}
