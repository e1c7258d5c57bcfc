// How soon the layout tool has a map of a large DEM, and how it pans with many zones.
//
//   bench_layout_tool [FOLDER]     keeps its inputs, about 1.7 GB, in FOLDER for the next run

#include <fmt/core.h>

#include <fstream>

#include "bench/support/fractal.hpp"
#include "compiler/geo/gdal.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace {

namespace fs = std::filesystem;
using namespace underfoot;

/// No two are alike, and none hides another.
void write_zones(const fs::path& path, const fs::path& dem, int count) {
  constexpr int kAcross = 160, kPitch = 12;
  std::ofstream file(path);
  file << fmt::format("[[source]]\npath = \"{}\"\n", dem.filename().string());
  for (int k = 0; k < count; ++k) {
    const int x = 40 + k % kAcross * kPitch, y = 200 + k / kAcross * kPitch;
    file << fmt::format("\n[[zone]]\nname = \"zone {}\"\nbounds = [{}, {}, {}, {}]\nspacing = {}\n",
                        k, x, y, x + 6 + k % 5, y + 6 + k % 3, 0.25 * (1 << k % 3));
  }
}

void write_inputs(const fs::path& folder) {
  const fs::path raw = bench::write_fractal(folder, 16384);
  gdal::write_copy("GTiff", folder / "tiled.tif", gdal::open(raw, GDAL_OF_RASTER).get(),
                   {"TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=3", "ZLEVEL=1"});
  const fs::path small = bench::write_fractal(folder, 2049);
  write_zones(folder / "0.toml", small, 0);
  write_zones(folder / "20000.toml", small, 20'000);
}

}  // namespace

int main(int argc, char** argv) try {
  const testing::ScratchDir scratch;
  const fs::path folder = argc > 1 ? fs::absolute(argv[1]) : scratch.path();
  fs::create_directories(folder);
  if (!fs::exists(folder / "20000.toml")) write_inputs(folder);

  const fs::path web = testing::source_path("layout-tool/web");
  testing::Process browser(
      {web / "run.sh", web / "tools/measure.ts", folder},
      {.environment = {"UNDERFOOT_PROGRAM=" + testing::underfoot_command({}).front()}});
  while (const auto line = browser.read_line()) fmt::print("{}\n", *line);
  const testing::Finished end = browser.finish();
  fmt::print(stderr, "{}", end.err);
  return end.status;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
