// The compiler beside GDAL: its time beside a DEFLATE COG's, and its file beside a LERC GeoTIFF of
// the same error. Then what the hazard tree adds, and how long tiling takes.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <random>

#include "bench/support/compile.hpp"
#include "bench/support/fractal.hpp"
#include "bench/support/program.hpp"
#include "bench/support/timing.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/plan/zoning.hpp"
#include "compiler/scene.hpp"
#include "tests/support/files.hpp"
#include "tests/support/roads.hpp"
#include "underfoot/underfoot.hpp"

using namespace underfoot;
using namespace underfoot::bench;
using std::filesystem::path;

namespace {

/// Runs gdal_translate, and returns its output's path.
path translate(const path& input, const path& output, const char* format,
               const testing::Words& options) {
  testing::Words command{"gdal_translate", "-q", "-of", format, input, output};
  for (const std::string& option : options) command.insert(command.end(), {"-co", option});
  const testing::Finished run = testing::run_process(command);
  if (run.status != 0) throw std::runtime_error("gdal_translate failed: " + run.err);
  return output;
}

double bytes_of(const path& file) {
  return static_cast<double>(std::filesystem::file_size(file));
}

double cpu_seconds_of_children() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/// In CPU time. Both are whole processes with every core, and take turns.
void race_cog(const testing::ScratchDir& folder, const path& dem) {
  std::vector<double> peer, ours;
  for (int round = 0; round < 5; ++round) {
    const double before = cpu_seconds_of_children();
    translate(dem, folder / "cog.tif", "COG",
              {"COMPRESS=DEFLATE", "PREDICTOR=YES", "OVERVIEWS=NONE", "NUM_THREADS=ALL_CPUS"});
    peer.push_back(cpu_seconds_of_children() - before);
    ours.push_back(compile(dem, folder / "out.ufdb").cpu_seconds);
  }
  fmt::print("4097 x 4097: {:.2f} s of CPU; a DEFLATE COG with no overviews: {:.2f} s\n",
             median(ours), median(peer));
  report_at_most("compile / gdal_translate", median(ours) / median(peer), 1.5);
}

/// GDAL gets the best of three layouts.
void compare_size(const testing::ScratchDir& folder, const std::string& name, const path& dem) {
  compile(dem, folder / "out.ufdb");
  const double spacing = uf::Terrain::open(folder / "out.ufdb").info().base_spacing;
  const double error = std::ldexp(kHeightUnit, rounding_shift(spacing) - 1);
  double peer = INFINITY;
  for (const char* layout : {"TILED=NO", "TILED=YES", "BLOCKYSIZE=512"}) {
    peer = std::min(
        peer,
        bytes_of(translate(dem, folder / "lerc.tif", "GTiff",
                           {"COMPRESS=LERC_ZSTD", fmt::format("MAX_Z_ERROR={}", error), layout})));
  }
  const double ours = bytes_of(folder / "out.ufdb");
  fmt::print("{}: {} bytes; LERC_ZSTD within {:.2f} mm: {}\n", name, ours, error * 1000, peer);
  report_at_most(name + ": size / LERC_ZSTD", ours / peer, 1);
}

/// The least of three runs, with and without the hazard tree.
void weigh_tree(const testing::ScratchDir& folder, const std::string& name, const path& input,
                testing::Words options = {}) {
  for (const char* tree : {"with", "without"}) {
    CompileCost best = compile(input, folder / "out.ufdb", options);
    for (int round = 1; round < 3; ++round) {
      const CompileCost cost = compile(input, folder / "out.ufdb", options);
      if (cost.seconds < best.seconds) best = cost;
    }
    fmt::print("{} {} the hazard tree: {:.2f} s, {:.0f} MB of memory, a file of {:.2f} MB\n", name,
               tree, best.seconds, best.peak_bytes / 1e6, bytes_of(folder / "out.ufdb") / 1e6);
    options.emplace_back("--no-hazards");
  }
}

void time_plan(const char* name, const Scene& scene, const std::vector<ZoneRequest>& requests) {
  TerrainDescription plan;
  const double seconds = seconds_to([&] { plan = plan_terrain(scene, requests); });
  fmt::print("Tiling {}: {} requests, {} zones, {} pages, {:.2f} s\n", name, requests.size(),
             plan.zones.size(), plan.page_keys().size(), seconds);
}

void measure_tiling(const testing::ScratchDir& folder) {
  testing::winding_road(20000, 8, 0.25).write(folder / "road.crg");
  const path site = folder.write(
      "site.toml", fmt::format("[[source]]\npath = '{}'\nplace = {{ y = -10000.0 }}\nunits = 10.0\n"
                               "[[source]]\npath = 'road.crg'\nplace = {{ x = 100.0 }}\n"
                               "combine = 'drape'\nspacing = 0.01\n",
                               write_fractal(folder.path(), 2100).string()));
  Reporter silent;
  const Scene scene = open_scene(read_input(site), silent);
  time_plan("a 20 km road", scene, source_zones(scene));

  std::vector<ZoneRequest> scattered{{"scanned", scene.surfaces->bounds(), 0}};
  std::minstd_rand random(1);
  while (scattered.size() < 200000) {
    const int level = -1 - static_cast<int>(random() % 4);
    const auto x = static_cast<double>(random() % 20000),
               y = static_cast<double>(random() % 20000) - 10000;
    scattered.push_back(
        {"scanned", Box{x, y, x, y}.grown(4 * scene.lattice.spacing(level)), level});
  }
  time_plan("scattered patches", scene, scattered);
}

void run() {
  const testing::ScratchDir folder;
  const path dem =
      translate(write_fractal(folder.path(), 4097), folder / "dem.tif", "GTiff", {"TILED=YES"});
  race_cog(folder, dem);
  compare_size(folder, "4097 x 4097", dem);
  weigh_tree(folder, "4097 x 4097", dem);
  if (const path data = testing::real_data(); !data.empty()) {
    compare_size(folder, "Sagehen Creek", data / "site/sagehen/dem.img");
    compare_size(folder, "Fort Bragg", data / "site/fort_bragg/elevation_2016.tif");
    weigh_tree(
        folder, "Sagehen Creek", data / "site/sagehen/dem.img",
        {"--landcover", data / "site/sagehen/us_140evc_utm.img", "--legend", "landfire-evc-old"});
    weigh_tree(folder, "Bitterroot", data / "site/bitterroot/example_lcp.tif", {"--band", "1"});
    weigh_tree(folder, "Wake County", data / "site/nc_wake/elev_ned_30m.tif",
               {"--river", data / "site/nc_wake/streams.shp"});
  } else {
    fmt::print("no real data here (UNDERFOOT_REAL_DATA), so only fractal hills are compared\n");
  }
  measure_tiling(folder);
}

}  // namespace

int main() {
  return run_main(run);
}
