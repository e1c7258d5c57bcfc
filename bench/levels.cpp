// uf_query under and on decks, beside Embree on the same mesh.
#include <fmt/format.h>

#include <cmath>

#include "bench/support/compile.hpp"
#include "bench/support/peers.hpp"
#include "bench/support/program.hpp"
#include "bench/support/race.hpp"
#include "tests/support/files.hpp"
#include "tests/support/meshes.hpp"

using namespace underfoot;
using namespace underfoot::bench;

namespace {

constexpr double kSide = 120, kFacet = 2, kStorey = 3.5;

/// Decks that fall gently to drains, as a car park's do, in facets of 2 m.
testing::TestMesh decks(int levels) {
  testing::TestMesh mesh;
  for (int level = 0; level < levels; ++level) {
    const auto corner = [&](double x, double y) {
      return testing::Vertex{x, y,
                             level * kStorey + 0.1 * std::sin(x / 9 + level) * std::sin(y / 7)};
    };
    for (int facet = 0; facet < std::lround(std::pow(kSide / kFacet, 2)); ++facet) {
      const double x = std::fmod(facet * kFacet, kSide),
                   y = std::floor(facet * kFacet / kSide) * kFacet;
      mesh.polygon({corner(x, y), corner(x + kFacet, y), corner(x, y + kFacet)});
      mesh.polygon({corner(x + kFacet, y + kFacet), corner(x, y + kFacet), corner(x + kFacet, y)});
    }
  }
  return mesh;
}

struct Building {
  Building(const std::filesystem::path& database, const testing::TestMesh& mesh, int levels)
      : server(database),
        cursor(uf::Terrain::attach(server.name()).cursor()),
        embree(mesh),
        wheels(drive_workload(kSide)) {
    // The vehicle spends an equal time on each level.
    for (size_t at = 0; at < wheels.size(); ++at) {
      const size_t level = at / kChunk % levels;
      wheels.z_ref.push_back(static_cast<double>(level) * kStorey + 0.35);
      Ground expected{};
      embree.query(wheels.x[at], wheels.y[at], wheels.z_ref[at], expected);
      const uf_sample found = cursor.query(wheels.x[at], wheels.y[at], wheels.z_ref[at]);
      if (found.status != 0 || found.layer != level || std::abs(found.z - expected.z) > 0.01) {
        throw std::runtime_error(
            fmt::format("Underfoot gives {} and Embree {}", found.z, expected.z));
      }
    }
  }

  testing::Served server;
  uf::Cursor cursor;
  Embree embree;
  Workload wheels;
};

void run(int argc, char** argv) {
  Race race(argc, argv);
  const testing::ScratchDir folder;
  std::map<std::string, Building> buildings;
  for (const int levels : {2, 5}) {
    const std::string name = fmt::format("{} levels", levels);
    const testing::TestMesh mesh = decks(levels);
    compile(mesh.write_obj(folder / "decks.obj"), folder / "decks.ufdb", {"--up", "z"});
    const Building& site =
        buildings.try_emplace(name, folder / "decks.ufdb", mesh, levels).first->second;
    race.add_queries(name + "/uf_query", site.wheels, site.cursor);
    race.add_batches(name + "/uf_query_batch", site.wheels, site.cursor);
    race.add_points(name + "/Embree", site.wheels,
                    [&site, out = Ground{}](double x, double y, double z) mutable {
                      site.embree.query(x, y, z, out);
                    });
  }
  race.run();
  for (const auto& [name, site] : buildings) {
    report_at_least(name + ": Embree / uf_query",
                    race.nanoseconds(name + "/Embree") / race.nanoseconds(name + "/uf_query"), 5);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] { run(argc, argv); });
}
