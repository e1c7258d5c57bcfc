// Wheels along the kerbs of a town, beside Embree on the same mesh; how compiling grows from
// 100,000 triangles to a million; and a fleet in the larger town. --seconds=S is the fleet's time.
#include <fmt/format.h>

#include <cmath>

#include "bench/support/compile.hpp"
#include "bench/support/fleet.hpp"
#include "bench/support/peers.hpp"
#include "bench/support/program.hpp"
#include "bench/support/race.hpp"
#include "tests/support/files.hpp"
#include "tests/support/town.hpp"

using namespace underfoot;
using namespace underfoot::bench;
using underfoot::testing::Town;

namespace {

constexpr Town kSmall{23}, kLarge{73};

double megabytes_of(const std::filesystem::path& file) {
  return static_cast<double>(std::filesystem::file_size(file)) / 1e6;
}

CompileCost compile_town(const Town& town, const std::filesystem::path& database) {
  const auto mesh = town.mesh().write_obj(database.parent_path() / "town.obj");
  const CompileCost cost = compile(mesh, database, {"--up", "z", "--units", "m"});
  fmt::print("{} triangles: {:.1f} s of CPU, {:.0f} MB of memory, a file of {:.1f} MB\n",
             town.blocks * town.blocks * Town::kTrianglesPerBlock, cost.cpu_seconds,
             cost.peak_bytes / 1e6, megabytes_of(database));
  return cost;
}

/// Up one street after another at 14 m/s, weaving so that two wheels cross the kerb every 11 m.
Workload along_kerbs(const Town& town) {
  constexpr double kHalfTrack = 0.8;
  const double length = (town.blocks - 1) * Town::kPitch;
  Workload wheels = wheels_along(
      [&](double metres) {
        const double street = 1 + std::floor(metres / length);
        return Town::place(
            Town::kPitch / 2 + std::fmod(metres, length),
            street * Town::kPitch + Town::kHalfStreet - kHalfTrack + 0.3 * std::sin(metres / 3.5));
      },
      14, 256 * kChunk);
  wheels.set_hub_heights([](double x, double y) {
    const Point u = Town::place(1, 0), v = Town::place(0, 1);
    return Town::ground(x * u.x + y * u.y, x * v.x + y * v.y);
  });
  return wheels;
}

void race_along_kerbs(Race& race, const std::filesystem::path& database) {
  const testing::Served server(database);
  uf::Cursor cursor = uf::Terrain::attach(server.name()).cursor();
  const Embree embree(kSmall.mesh());
  const Workload wheels = along_kerbs(kSmall);
  size_t differences = 0;
  for (size_t at = 0; at < wheels.size(); ++at) {
    Ground expected{};
    embree.query(wheels.x[at], wheels.y[at], wheels.z_ref[at], expected);
    if (at % kChunk == 0) cursor.wait(wheels.x[at], wheels.y[at], 20, 10);
    const uf_sample found = cursor.query(wheels.x[at], wheels.y[at], wheels.z_ref[at]);
    differences += found.status == 0 && std::abs(found.z - expected.z) <= 1e-3 ? 0 : 1;
  }
  // One point in a thousand lies within half a millimetre of a kerb.
  if (differences > wheels.size() / 1000)
    throw std::runtime_error(fmt::format("{} answers differ from Embree's", differences));

  race.add_queries("uf_query", wheels, cursor);
  race.add_batches("uf_query_batch", wheels, cursor);
  race.add_points("Embree", wheels, [&, out = Ground{}](double x, double y, double z) mutable {
    embree.query(x, y, z, out);
  });
  race.run();
  const double peer = race.nanoseconds("Embree");
  report_at_least("Embree / uf_query", peer / race.nanoseconds("uf_query"), 8);
  report_at_least("Embree / uf_query_batch", peer / race.nanoseconds("uf_query_batch"), 12);
}

void compile_real_meshes(const std::filesystem::path& database) {
  if (testing::real_data().empty())
    return fmt::print("real meshes skipped: set UNDERFOOT_REAL_DATA\n");
  for (const auto& [file, units] : {std::pair{"cloverleaf.obj", "inch"}, {"truck_town.glb", "m"}}) {
    const CompileCost cost =
        compile(testing::real_data() / "mesh" / file, database, {"--units", units});
    fmt::print("{}: {:.2f} s of CPU, a file of {:.2f} MB\n", file, cost.cpu_seconds,
               megabytes_of(database));
  }
}

void run(int argc, char** argv) {
  Race race(argc, argv);
  const testing::ScratchDir folder;
  compile_real_meshes(folder / "real.ufdb");
  const CompileCost small = compile_town(kSmall, folder / "small.ufdb");
  race_along_kerbs(race, folder / "small.ufdb");

  const CompileCost large = compile_town(kLarge, folder / "large.ufdb");
  const double growth = std::pow(1.0 * kLarge.blocks / kSmall.blocks, 2);
  report_at_most("CPU time a triangle, large / small",
                 large.cpu_seconds / small.cpu_seconds / growth, 1.2);
  report_at_most("memory a triangle, large / small", large.peak_bytes / small.peak_bytes / growth,
                 1.2);

  const testing::Served server(folder / "large.ufdb", {"--memory", "128M"});
  const FleetPlan plan{.server = server.name(),
                       .speed = 30,
                       .seconds = number_option(argc, argv, "seconds", 60),
                       .range = 1000};
  report_fleet(plan, run_fleet(plan));
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] { run(argc, argv); });
}
