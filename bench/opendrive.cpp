// How compiling an OpenDRIVE network grows from 10 km to 100 km, and four wheels along its lanes
// beside four on a plain DEM. With the real data, also Town04.
#include "tests/support/opendrive.hpp"

#include <fmt/format.h>

#include <cmath>
#include <deque>

#include "bench/support/compile.hpp"
#include "bench/support/fractal.hpp"
#include "bench/support/program.hpp"
#include "bench/support/race.hpp"
#include "tests/support/files.hpp"

using namespace underfoot;
using namespace underfoot::bench;
using namespace underfoot::testing;

namespace {

double hills(Point p) {
  return 6 * std::sin(p.x / 170) * std::cos(p.y / 230);
}

CompileCost compile_network(const std::string& name, const std::filesystem::path& network,
                            const std::filesystem::path& database) {
  const CompileCost cost = compile(network, database);
  fmt::print("{}: {:.1f} s of CPU, {:.0f} MB of memory, a file of {:.1f} MB\n", name,
             cost.cpu_seconds, cost.peak_bytes / 1e6,
             static_cast<double>(std::filesystem::file_size(database)) / 1e6);
  return cost;
}

/// At 20 m/s and 1 kHz, along an even choice of the driving lanes, with the junctions.
Workload along_lanes(const std::filesystem::path& network) {
  constexpr double kHalfTrack = 0.8;
  constexpr size_t kWheelbaseTicks = 140, kTicks = 256 * kChunk;
  const std::vector<xodr::LanePath> paths = xodr::LaneFollower::paths_in(network, 0.02, 2);
  size_t ticks = 0;
  for (const xodr::LanePath& path : paths) ticks += path.points.size();
  Workload wheels;
  for (size_t k = 0; k < paths.size(); k += 1 + ticks / kTicks) {
    const std::vector<Vec3>& points = paths[k].points;
    for (size_t tick = 1; tick < points.size(); ++tick) {
      for (const size_t axle : {tick, std::max(tick, kWheelbaseTicks + 1) - kWheelbaseTicks}) {
        const Vec3 at = points[axle], way = at - points[axle - 1];
        for (const double side : {-kHalfTrack, kHalfTrack}) {
          const double scale = side / std::hypot(way.x, way.y);
          wheels.add({at.x - way.y * scale, at.y + way.x * scale});
          wheels.z_ref.push_back(at.z + 0.35);
        }
      }
    }
  }
  for (auto* values : {&wheels.x, &wheels.y, &wheels.z_ref})
    values->resize(values->size() / kChunk * kChunk);
  return wheels;
}

/// A served terrain, and the wheels that drive on it.
struct Contender {
  Contender(std::string its_name, const std::filesystem::path& database, Workload its_wheels)
      : name(std::move(its_name)),
        server(database),
        cursor(uf::Terrain::attach(server.name()).cursor()),
        wheels(std::move(its_wheels)) {
    size_t wrong = 0;
    for (size_t at = 0; at < wheels.size(); ++at) {
      const uf_sample found = cursor.query(wheels.x[at], wheels.y[at], wheels.z_ref[at]);
      wrong += found.status == 0 && std::abs(found.z - wheels.z_ref[at]) < 1 ? 0 : 1;
    }
    // A wheel may hang over the edge of a lane that narrows.
    if (wrong > wheels.size() / 1000)
      throw std::runtime_error(fmt::format("{}: {} answers are not on the road", name, wrong));
  }

  std::string name;
  Served server;
  uf::Cursor cursor;
  Workload wheels;
};

void run(int argc, char** argv) {
  constexpr int kDemSide = 2049;
  Race race(argc, argv);
  const ScratchDir folder;
  std::deque<Contender> contenders;
  compile(write_fractal(folder.path(), kDemSide), folder / "dem.ufdb");
  Workload drive = drive_workload(kDemSide - 1);
  const HeightGrid grid = fractal_grid(kDemSide);
  drive.set_hub_heights(
      [&](double x, double y) { return grid.at(std::lround(x), std::lround(y)); });
  contenders.emplace_back("a plain DEM", folder / "dem.ufdb", std::move(drive));

  if (real_data().empty()) {
    fmt::print("Town04 skipped: set UNDERFOOT_REAL_DATA\n");
  } else {
    const std::filesystem::path town = real_data() / "xodr/Town04.xodr";
    const CompileCost cost = compile_network("Town04", town, folder / "town.ufdb");
    report_at_most("Town04: seconds of CPU", cost.cpu_seconds, 10);
    report_at_most("Town04: MB of memory", cost.peak_bytes / 1e6, 500);
    contenders.emplace_back("Town04", folder / "town.ufdb", along_lanes(town));
  }

  const xodr::Streets small{5, hills},
      large{static_cast<int>(number_option(argc, argv, "side", 18)), hills};
  const auto compile_streets = [&](const xodr::Streets& streets, const std::string& name) {
    return compile_network(fmt::format("{:.1f} km of streets", streets.length() / 1000),
                           folder.write(name + ".xodr", streets.xml()), folder / (name + ".ufdb"));
  };
  const CompileCost first = compile_streets(small, "small"),
                    second = compile_streets(large, "large");
  const double growth = large.length() / small.length();
  report_at_most("CPU time a km, large / small", second.cpu_seconds / first.cpu_seconds / growth,
                 1.2);
  report_at_most("memory a km, large / small", second.peak_bytes / first.peak_bytes / growth, 1.2);
  contenders.emplace_back("streets", folder / "small.ufdb", along_lanes(folder / "small.xodr"));

  for (const Contender& own : contenders) race.add_queries(own.name, own.wheels, own.cursor);
  race.run();
  for (size_t k = 1; k < contenders.size(); ++k) {
    report_at_most(contenders[k].name + " / " + contenders[0].name,
                   race.nanoseconds(contenders[k].name) / race.nanoseconds(contenders[0].name), 2);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] { run(argc, argv); });
}
