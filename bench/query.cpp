// uf_query and uf_query_batch, attached to a real server, beside Embree, Bullet and a raw array on
// the same terrain. --side=N changes its size.
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>

#include "bench/support/compile.hpp"
#include "bench/support/peers.hpp"
#include "bench/support/program.hpp"
#include "bench/support/race.hpp"
#include "tests/support/files.hpp"

using namespace underfoot;
using namespace underfoot::bench;

namespace {

using Query = std::function<void(double x, double y, double z_ref, Ground&)>;

/// Two triangles differ from a bilinear cell by a quarter of its twist at most.
void check_heights(const std::string& name, const HeightGrid& grid, const Workload& points,
                   bool triangulates, const Query& query) {
  size_t misses = 0;
  for (size_t at = 0; at < points.size(); at += 17) {
    Ground expected{}, found{};
    raw_array_query(grid, points.x[at], points.y[at], expected);
    query(points.x[at], points.y[at], points.z_ref[at], found);
    const int i = static_cast<int>(points.x[at]), j = static_cast<int>(points.y[at]);
    const double twist =
        grid.at(i, j) + grid.at(i + 1, j + 1) - grid.at(i + 1, j) - grid.at(i, j + 1);
    // A ray in floats now and then slips between two triangles.
    if (triangulates && std::isnan(found.z) && ++misses < points.size() / 10000) continue;
    if (!(std::abs(found.z - expected.z) <= 0.001 + (triangulates ? std::abs(twist) / 4 : 0))) {
      throw std::runtime_error(fmt::format("{} gives {} at ({}, {}), not {}", name, found.z,
                                           points.x[at], points.y[at], expected.z));
    }
  }
}

void check_batch(const HeightGrid& grid, const Workload& points, uf::Cursor& cursor) {
  std::vector<double> z(points.size());
  auto out = uf::sized<uf_samples>();
  out.z = z.data();
  cursor.query_batch(points.size(), points.x.data(), points.y.data(), points.z_ref.data(), out);
  for (size_t at = 0; at < points.size(); ++at) {
    Ground expected{};
    raw_array_query(grid, points.x[at], points.y[at], expected);
    if (!(std::abs(z[at] - expected.z) <= 0.001)) throw std::runtime_error("the batch is wrong");
  }
}

void report(const Race& race, const std::string& load) {
  const auto time = [&](const char* name) { return race.nanoseconds(load + "/" + name); };
  const double peer = std::min({time("Embree, triangles"), time("Embree, grid"),
                                time("Bullet, rayTest"), time("Bullet, shape alone")});
  const double query = time("uf_query"), batch = time("uf_query_batch");
  const bool drive = load == "DRIVE";
  report_at_most(load + ": uf_query / raw array", query / time("raw array"), drive ? 1.0 : 1.4);
  fmt::print("{}: uf_query / raw array on huge pages {:.2f}\n", load,
             query / time("raw array, huge pages"));
  report_at_least(load + ": fastest peer / uf_query_batch", peer / batch, drive ? 55 : 8);
  if (!drive) {
    fmt::print("RANDOM: fastest peer / uf_query {:.2f}\n", peer / query);
    report_at_most("RANDOM: flooded / dry, uf_query", time("uf_query, flooded") / query, 1.6);
    return;
  }
  report_at_least("DRIVE: fastest peer / uf_query", peer / query, 20);
  report_at_most("DRIVE: flooded / dry, uf_query", time("uf_query, flooded") / query, 1.5);
  report_at_most("DRIVE: smooth / linear, uf_query", time("uf_query, smooth") / query, 2.0);
  report_at_most("DRIVE: smooth / linear, uf_query_batch", time("uf_query_batch, smooth") / batch,
                 2.5);
}

/// As the server asks for its segment.
HeightGrid on_huge_pages(const HeightGrid& grid) {
  HeightGrid copy{grid.side, {}};
  copy.heights.reserve(grid.heights.size());
  auto* first = reinterpret_cast<char*>(copy.heights.data());
  ::madvise(first - reinterpret_cast<uintptr_t>(first) % 4096, grid.heights.size() * sizeof(float),
            MADV_HUGEPAGE);
  copy.heights.assign(grid.heights.begin(), grid.heights.end());
  return copy;
}

/// By stage, which costs a query more than by level, and so high that every point is under it.
void flood_everything(const uf::Terrain& terrain, const Workload& points) {
  auto flood = uf::sized<uf_event>();
  flood.kind = UF_EVENT_FLOOD, flood.given = UF_GIVEN_STAGE, flood.stage = 300;
  terrain.apply(flood);
  uf::Cursor cursor = terrain.cursor();
  for (size_t at = 0; at < points.size(); at += 17) {
    if (cursor.query(points.x[at], points.y[at]).overlay != UF_FLOODED)
      throw std::runtime_error("a point is dry");
  }
}

void run(int argc, char** argv) {
  Race race(argc, argv);
  const int side = static_cast<int>(number_option(argc, argv, "side", 4097));
  const testing::ScratchDir folder;
  const auto raster = write_fractal(folder.path(), side);
  compile(raster, folder / "linear.ufdb");
  compile(raster, folder / "smooth.ufdb", {"--surface", "smooth", "--no-hazards"});
  const testing::Served linear_server(folder / "linear.ufdb"),
      flooded_server(folder / "linear.ufdb"), smooth_server(folder / "smooth.ufdb");
  uf::Cursor linear = uf::Terrain::attach(linear_server.name()).cursor();
  const uf::Cursor smooth = uf::Terrain::attach(smooth_server.name()).cursor();

  const HeightGrid grid = fractal_grid(side), huge_grid = on_huge_pages(grid);
  const Embree triangles(grid, Embree::kTriangles), embree_grid(grid, Embree::kGrid);
  const Bullet bullet(grid);

  std::map<std::string, Workload> loads{{"DRIVE", drive_workload(side - 1)},
                                        {"RANDOM", random_workload(side - 1)}};
  const uf::Terrain flooded_terrain = uf::Terrain::attach(flooded_server.name());
  flood_everything(flooded_terrain, loads["DRIVE"]);
  const uf::Cursor flooded = flooded_terrain.cursor();
  Ground out{};
  for (auto& named : loads) {
    const std::string load = named.first + "/";
    Workload& points = named.second;
    points.set_hub_heights(
        [&](double x, double y) { return raw_array_query(grid, x, y, out), out.z; });
    const auto add_peer = [&](const char* name, auto query) {
      check_heights(name, grid, points, true, query);
      race.add_points(load + name, points,
                      [query, &out](double x, double y, double z) { query(x, y, z, out); });
    };
    add_peer("raw array",
             [&](double x, double y, double, Ground& g) { raw_array_query(grid, x, y, g); });
    add_peer("raw array, huge pages",
             [&](double x, double y, double, Ground& g) { raw_array_query(huge_grid, x, y, g); });
    add_peer("Embree, triangles",
             [&](double x, double y, double z, Ground& g) { triangles.query(x, y, z, g); });
    add_peer("Embree, grid",
             [&](double x, double y, double z, Ground& g) { embree_grid.query(x, y, z, g); });
    add_peer("Bullet, rayTest",
             [&](double x, double y, double z, Ground& g) { bullet.query(x, y, z, g); });
    add_peer("Bullet, shape alone",
             [&](double x, double y, double z, Ground& g) { bullet.query_shape(x, y, z, g); });
    check_heights("uf_query", grid, points, false,
                  [&](double x, double y, double z, Ground& g) { g.z = linear.query(x, y, z).z; });
    check_batch(grid, points, linear);
    race.add_queries(load + "uf_query", points, linear);
    race.add_batches(load + "uf_query_batch", points, linear);
    race.add_queries(load + "uf_query, flooded", points, flooded);
    race.add_queries(load + "uf_query, smooth", points, smooth);
    race.add_batches(load + "uf_query_batch, smooth", points, smooth);
  }
  race.run();
  if (linear.counters().coarse + smooth.counters().coarse + flooded.counters().coarse != 0)
    throw std::runtime_error("an answer was coarse");
  for (const auto& named : loads) report(race, named.first);
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] { run(argc, argv); });
}
