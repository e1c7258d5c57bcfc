// Time and memory of the compiler: beside GDAL's COG writer, as a raster grows, and on a 1 cm road.
// With --full the largest raster is 32768 x 32768, which needs 8 GB in the temporary folder.
#include <fmt/format.h>
#include <fmt/os.h>
#include <gdal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cmath>
#include <functional>
#include <random>
#include <string_view>

#include "compiler/build/compile.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/layout/zoning.hpp"
#include "format/error.hpp"
#include "tests/support/files.hpp"

namespace {

using namespace underfoot;
using std::filesystem::path;

struct Cost {
  double seconds, mebibytes;
};

/// Runs `work` in a process of its own, so that the peak memory is its alone.
Cost cost_of(const std::function<void()>& work) {
  std::fflush(stdout);
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child == 0) {
    try {
      GDALAllRegister();
      work();
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}\n", error.what());
      _exit(1);
    }
    std::fflush(stdout);
    _exit(0);
  }
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) < 0 || status != 0) throw Error("a measurement failed");
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          static_cast<double>(usage.ru_maxrss) / 1024};
}

/// Hills with a centimetre of noise, as a tiled GeoTIFF.
void write_dem(const path& file, int posts, double spacing) {
  std::array<const char*, 3> options{"TILED=YES", "BIGTIFF=IF_SAFER", nullptr};
  GDALDatasetH dem = GDALCreate(GDALGetDriverByName("GTiff"), file.c_str(), posts, posts, 1,
                                GDT_Float32, options.data());
  if (dem == nullptr) throw Error(CPLGetLastErrorMsg());
  std::array transform{-spacing / 2, spacing, 0.0, (posts - 0.5) * spacing, 0.0, -spacing};
  GDALSetGeoTransform(dem, transform.data());
  std::vector<float> hills(posts), knolls(posts), row(posts);
  for (int k = 0; k < posts; ++k) {
    hills[k] = static_cast<float>(6 * std::sin(k * spacing / 310));
    knolls[k] = static_cast<float>(std::sin(k * spacing / 23));
  }
  std::minstd_rand random(1);
  for (int j = 0; j < posts; ++j) {
    for (int i = 0; i < posts; ++i) {
      row[i] = 500 + hills[i] * hills[j] + knolls[i] * knolls[j] +
               1e-5F * static_cast<float>(random() % 1000);
    }
    if (GDALRasterIO(GDALGetRasterBand(dem, 1), GF_Write, 0, j, posts, 1, row.data(), posts, 1,
                     GDT_Float32, 0, 0) != CE_None) {
      throw Error(CPLGetLastErrorMsg());
    }
  }
  GDALClose(dem);
}

void write_cog(const path& dem, const path& output) {
  std::array<const char*, 5> options{"COMPRESS=DEFLATE", "PREDICTOR=YES", "OVERVIEWS=NONE",
                                     "NUM_THREADS=ALL_CPUS", nullptr};
  GDALDatasetH cog =
      GDALCreateCopy(GDALGetDriverByName("COG"), output.c_str(), GDALOpen(dem.c_str(), GA_ReadOnly),
                     FALSE, options.data(), nullptr, nullptr);
  if (cog == nullptr) throw Error(CPLGetLastErrorMsg());
  GDALClose(cog);
}

/// A winding OpenCRG road, 8 m wide, with bumps of a centimetre on a 25 cm grid.
void write_road(const path& file, int metres) {
  constexpr int kSections = 33;
  auto out = fmt::output_file(file.string());
  out.print("$ROAD_CRG\nREFERENCE_LINE_INCREMENT = 0.25\n$\n$KD_Definition\n#:LRFI\n");
  out.print("D:reference line phi,rad\n");
  for (int v = 0; v < kSections; ++v) out.print("D:long section at v = {},m\n", v / 4.0 - 4);
  out.print("$\n$$$$\n");
  std::minstd_rand random(1);
  for (int u = 0; u <= 4 * metres; ++u) {
    out.print("{:10.6f}", 0.8 + 0.7 * std::sin(u / 240.0));
    for (int v = 1; v <= kSections; ++v) {
      out.print("{}{:10.6f}", v % 8 == 0 ? "\n" : "", 1e-5 * static_cast<double>(random() % 1000));
    }
    out.print("\n");
  }
}

Scene scene_of(const path& input) {
  Reporter silent;
  return open_scene(read_input(input), silent);
}

Cost compile_cost(const path& input, const path& output) {
  return cost_of([&] {
    Reporter silent;
    compile(scene_of(input), output, {}, silent);
  });
}

void print_row(const std::string& name, Cost cost, const path& output, const std::string& remark) {
  fmt::print("| {} | {:.2f} | {:.0f} | {} | {} |\n", name, cost.seconds, cost.mebibytes,
             size_text(std::filesystem::file_size(output)), remark);
}

void measure_rasters(const testing::ScratchDir& folder, int largest) {
  const path dem = folder / "dem.tif", cog = folder / "cog.tif", output = folder / "out.ufdb";
  cost_of([&] { write_dem(dem, 4097, 1); });
  const Cost peer = cost_of([&] { write_cog(dem, cog); }), ours = compile_cost(dem, output);
  print_row("4097 x 4097 to a DEFLATE COG, by GDAL", peer, cog, "no overviews");
  print_row("4097 x 4097", ours, output, fmt::format("{:.2f} x GDAL", ours.seconds / peer.seconds));

  for (const double share : {0.01, 0.1, 1.0}) {
    const int posts = static_cast<int>(largest * std::sqrt(share));
    cost_of([&] { write_dem(dem, posts, 1); });
    const Cost cost = compile_cost(dem, output);
    print_row(fmt::format("{0} x {0}", posts), cost, output,
              fmt::format("{:.1f} ns a post", cost.seconds * 1e9 / posts / posts));
  }
}

/// Returns the layout of a road at 1 cm, draped on a 10 m DEM.
path road_site(const testing::ScratchDir& folder, int metres) {
  cost_of([&] {
    write_dem(folder / "site.tif", 2100, 10);
    write_road(folder / "road.crg", metres);
  });
  return folder.write("site.toml", R"(
    [[source]]
    path = "site.tif"
    [[source]]
    path = "road.crg"
    place = { x = 100.0, y = 100.0 }
    combine = "drape"
    spacing = 0.01
  )");
}

void time_plan(const char* name, const Scene& scene, const std::vector<ZoneRequest>& requests) {
  const auto start = std::chrono::steady_clock::now();
  const TerrainDescription plan = plan_terrain(scene, requests);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  fmt::print("Tiling {}: {} requests, {} zones, {} pages, {:.2f} s\n", name, requests.size(),
             plan.zones.size(), plan.page_keys().size(), time.count());
}

void measure_tiling(const path& site) {
  const Scene scene = scene_of(site);
  time_plan("a 20 km road", scene, source_zones(scene));

  std::vector<ZoneRequest> scattered{{"scanned", scene.surfaces->bounds(), 0}};
  std::minstd_rand random(1);
  while (scattered.size() < 200000) {
    const int level = -1 - static_cast<int>(random() % 4);
    const auto x = static_cast<double>(random() % 20000), y = static_cast<double>(random() % 20000);
    scattered.push_back(
        {"scanned", Box{x, y, x, y}.grown(4 * scene.lattice.spacing(level)), level});
  }
  time_plan("scattered patches", scene, scattered);
}

}  // namespace

int main(int argc, char** argv) try {
  const bool full = argc > 1 && std::string_view(argv[1]) == "--full";
  const testing::ScratchDir folder;
  fmt::print("| Compile | Seconds | Peak MiB | File | |\n|---|---|---|---|---|\n");
  measure_rasters(folder, full ? 32768 : 8192);
  const int metres = full ? 2000 : 200;
  const Cost road = compile_cost(road_site(folder, metres), folder / "out.ufdb");
  print_row(fmt::format("{} m of 1 cm road on a 10 m DEM", metres), road, folder / "out.ufdb", "");
  fmt::print("\n");
  const path long_road = road_site(folder, 20000);
  cost_of([&] { measure_tiling(long_road); });
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
