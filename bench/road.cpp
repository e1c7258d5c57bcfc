// A 1 cm road, 8 m wide, that winds over a 10 m DEM: compiling it, driving it with little memory,
// and four wheels on it beside four on a single zone. --length=M changes the road, and
// --drive=0 leaves the paced drive out.
#include <fmt/format.h>

#include <cmath>

#include "bench/support/compile.hpp"
#include "bench/support/fractal.hpp"
#include "bench/support/program.hpp"
#include "bench/support/race.hpp"
#include "tests/support/files.hpp"
#include "tests/support/roads.hpp"

using namespace underfoot;
using namespace underfoot::bench;

namespace {

struct Ground {
  std::filesystem::path dem;
  std::string keys;
  Point road_start;
};

/// Sagehen Creek where the real data is at hand, and else fractal hills.
Ground choose_ground(const std::filesystem::path& folder) {
  if (const auto data = testing::real_data(); !data.empty()) {
    return {data / "site/sagehen/dem.img", "", {217000, 4369500}};
  }
  fmt::print("no real data here (UNDERFOOT_REAL_DATA), so the road lies on fractal hills\n");
  return {write_fractal(folder, 4097), "spacing = 10.0\n", {500, 1500}};
}

void drive_paced(const testing::ScratchDir& folder, const std::vector<Point>& line, double length) {
  std::string path = "x,y\n";
  for (size_t node = 100; node + 100 < line.size(); node += 50) {
    path += fmt::format("{:.3f},{:.3f}\n", line[node].x, line[node].y);
  }
  drop_from_page_cache(folder / "road.ufdb");
  const testing::Served server(folder / "road.ufdb", {"--memory", "128M"});
  const testing::Finished run = testing::run_underfoot(
      {"drive", "--attach", server.name(), "--path", folder.write("path.csv", path), "--speed",
       "50", "--duration", fmt::format("{}", length / 50), "--strict"});
  const uf_health health = uf::Terrain::attach(server.name()).health();
  fmt::print("{}{}{} pages loaded into {} slots\n", run.out, run.err, health.pages_loaded,
             health.slots);
  report_at_most("exit status of `drive --strict` at 50 m/s in 128M", run.status, 0);
}

/// Times a stretch that is resident, at the speed of the DRIVE workload.
void race_wheels(Race& race, const testing::ScratchDir& folder, const std::vector<Point>& line) {
  const auto along_line = [&](double metres) {
    const double node = (metres + 20) / 0.01, share = node - std::floor(node);
    const Point a = line.at(static_cast<size_t>(node)), b = line.at(static_cast<size_t>(node) + 1);
    return Point{a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share};
  };
  Workload on_road = wheels_along(along_line, 20, 1 << 13), on_plain = drive_workload(1024);
  for (Workload* wheels : {&on_road, &on_plain})
    wheels->set_hub_heights([](double, double) { return uf::kTop; });
  compile(write_fractal(folder.path(), 1025), folder / "plain.ufdb");
  const testing::Served road_server(folder / "road.ufdb", {"--memory", "512M"}),
      plain_server(folder / "plain.ufdb");
  const uf::Terrain road = uf::Terrain::attach(road_server.name());
  uf::Cursor keeper = road.cursor();
  keeper.wait(along_line(82).x, along_line(82).y, 90, 60);
  const uf::Cursor cursor = road.cursor(),
                   plain = uf::Terrain::attach(plain_server.name()).cursor();
  race.add_queries("1 cm road/uf_query", on_road, cursor);
  race.add_batches("1 cm road/uf_query_batch", on_road, cursor);
  race.add_queries("single zone/uf_query", on_plain, plain);
  race.run();
  if (cursor.counters().coarse != 0) throw std::runtime_error("an answer was coarse");
  report_at_most("1 cm road / single zone",
                 race.nanoseconds("1 cm road/uf_query") / race.nanoseconds("single zone/uf_query"),
                 2.5);
}

void run(int argc, char** argv) {
  Race race(argc, argv);
  const testing::ScratchDir folder;
  const testing::TestRoad road = testing::winding_road(number_option(argc, argv, "length", 2000));
  road.write(folder / "road.crg");
  const Ground ground = choose_ground(folder.path());
  const auto layout = folder.write(
      "road.toml",
      fmt::format("{}[[source]]\npath = '{}'\n[[source]]\npath = 'road.crg'\ncombine = 'drape'\n"
                  "material = 'cobble'\nplace = {{ x = {}, y = {} }}\n",
                  ground.keys, ground.dem.string(), ground.road_start.x, ground.road_start.y));
  const CompileCost cost = compile(layout, folder / "road.ufdb");
  const uf_info info = uf::Terrain::open(folder / "road.ufdb").info();
  fmt::print("compiled in {:.1f} s: {} zones, {} pages, {:.0f} MB\n", cost.seconds, info.zones,
             info.pages,
             static_cast<double>(std::filesystem::file_size(folder / "road.ufdb")) / 1e6);
  report_at_most("peak memory of the compiler, MB", cost.peak_bytes / 1e6, 1000);

  std::vector<Point> line = road.centre_line();
  for (Point& node : line) node = {node.x + ground.road_start.x, node.y + ground.road_start.y};
  race_wheels(race, folder, line);
  if (number_option(argc, argv, "drive", 1) != 0) drive_paced(folder, line, road.length);
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] { run(argc, argv); });
}
