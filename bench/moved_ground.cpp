// Queries, wheel contact and rays on ground that ruts or a berm have moved, and on ground beside
// them, as ratios to the same calls on a terrain that has neither.
#include <fmt/format.h>

#include <list>

#include "bench/support/program.hpp"
#include "bench/support/race.hpp"
#include "tests/support/files.hpp"
#include "tests/support/soil_site.hpp"

using namespace underfoot;
using namespace underfoot::bench;

namespace {

constexpr double kSide = 512, kRing = 100, kSpeed = 20, kSinkage = 0.05;
constexpr size_t kTicks = 8192;

Point on_ring(double metres) {
  return {kSide / 2 + kRing * std::cos(metres / kRing),
          kSide / 2 + kRing * std::sin(metres / kRing)};
}

/// Wheels come in pairs, and a pair shares an axle.
Point axle_of(const Workload& hubs, size_t at) {
  return {hubs.x[at | 1] - hubs.x[at & ~size_t{1}], hubs.y[at | 1] - hubs.y[at & ~size_t{1}]};
}

void add_berm(const uf::Terrain& terrain, Point shift) {
  std::vector<double> line;
  for (int metres = -10; metres < 200; metres += 10) {
    line.insert(line.end(), {on_ring(metres).x + shift.x, on_ring(metres).y + shift.y});
  }
  auto berm = uf::sized<uf_event>();
  berm.kind = UF_EVENT_BERM, berm.given = UF_GIVEN_HEIGHT | UF_GIVEN_WIDTH;
  berm.line = line.data(), berm.line_points = line.size() / 2, berm.height = 1, berm.width = 12;
  terrain.apply(berm);
}

void add_ruts(uf::Cursor& cursor, const Workload& hubs) {
  for (size_t at = 0; at < hubs.size(); ++at) {
    const Point axle = axle_of(hubs, at);
    cursor.soil_step(
        testing::rolling_wheel({hubs.x[at], hubs.y[at]}, testing::kSoilRadius - kSinkage,
                               std::atan2(-axle.x, axle.y), kSpeed),
        1e-3);
  }
}

struct Ground {
  std::string name;
  uf::Cursor cursor;
  Workload hubs;
};

void add_calls(Race& race, Ground& ground) {
  race.add_queries(ground.name + "/query", ground.hubs, ground.cursor);
  race.add_batches(ground.name + "/batch", ground.hubs, ground.cursor);
  race.add_chunks(ground.name + "/enveloping", ground.hubs, [&ground](size_t first) {
    const Workload& hubs = ground.hubs;
    for (size_t at = first; at < first + kChunk; ++at) {
      const Point axle = axle_of(hubs, at);
      ground.cursor.wheel_contact({sizeof(uf_wheel),
                                   {hubs.x[at], hubs.y[at], hubs.z_ref[at]},
                                   {axle.x, axle.y, 0},
                                   0.36,
                                   0.22,
                                   UF_CONTACT_ENVELOPING});
    }
  });
  race.add_points(ground.name + "/ray", ground.hubs, [&ground](double x, double y, double z) {
    ground.cursor.ray_cast({sizeof(uf_ray), {x - 0.6, y - 0.8, z + 0.6}, {0.6, 0.8, -1}, 10, 0, 0});
  });
}

void run(int argc, char** argv) {
  Race race(argc, argv);
  const testing::ScratchDir folder;
  testing::write_soil_database(folder / "site.ufdb", testing::soil_plane(testing::kSand, kSide));
  std::list<Ground> grounds;
  for (const std::string name : {"fixed", "beside ruts", "in ruts", "beside a berm", "on a berm"}) {
    const uf::Terrain terrain = uf::Terrain::open(
        folder / "site.ufdb",
        testing::soil_options(name.ends_with("ruts") ? 64 << 20 : 0, UF_MODE_REALTIME));
    Ground& ground =
        grounds.emplace_back(Ground{name, terrain.cursor(), wheels_along(on_ring, kSpeed, kTicks)});
    if (name == "in ruts") add_ruts(ground.cursor, ground.hubs);
    if (name == "beside ruts") {
      add_ruts(ground.cursor,
               wheels_along([](double metres) { return on_ring(metres + 300); }, kSpeed, kTicks));
    }
    if (name.ends_with("berm")) add_berm(terrain, name == "on a berm" ? Point{} : Point{-60, -60});
    const bool has_moved = name == "in ruts" || name == "on a berm";
    ground.hubs.set_hub_heights([&](double x, double y) {
      const uf_sample sample = ground.cursor.query(x, y);
      if (sample.status != 0 || (sample.overlay == UF_DEFORMED) != has_moved) {
        throw std::runtime_error("the wheels are not " + name);
      }
      return sample.z;
    });
    add_calls(race, ground);
  }
  race.run();
  for (const Ground& ground : grounds) {
    for (const std::string call : {"/query", "/batch", "/enveloping", "/ray"}) {
      if (ground.name == "fixed") continue;
      fmt::print("{:<58} {:>9.2f}\n", ground.name + call + " / fixed",
                 race.nanoseconds(ground.name + call) / race.nanoseconds("fixed" + call));
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] { run(argc, argv); });
}
