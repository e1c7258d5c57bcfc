#include "tools/demo/terrain.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "format/lattice.hpp"
#include "format/replacing_file.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

constexpr Box kHills{-1024, -1024, 1024, 1024};
constexpr Box kLane{-512, -4, 512, 4};

constexpr const char* kLayout = R"([[source]]
path = "hills.bil"

[[source]]
path = "lane.bil"
material = "gravel"

[[landcover]]
path = "cover.bil"
legend = { 1 = "grass", 2 = "forest", 3 = "rock" }
)";

double hills(double x, double y) {
  return 400 + 40 * std::sin(x / 310 + 1) * std::cos(y / 270) + 9 * std::sin(x / 83 + y / 121) +
         1.5 * std::sin(x / 23) * std::sin(y / 29 + 2);
}

/// Washboard and ruts, which die away at the lane's edges.
double lane(double x, double y) {
  const double fade = std::min({1.0, kLane.ymax - std::abs(y), kLane.xmax - std::abs(x)});
  return hills(x, y) + fade * (0.015 * std::sin(x * 7.9) + 0.03 * std::cos(y * 3.9));
}

double cover(double x, double y) {
  const double z = hills(x, y);
  return z > 435 ? 3 : z > 405 ? 2 : 1;
}

void write_file(const fs::path& path, const void* data, size_t bytes) {
  ReplacingFile file(path);
  file.append(data, bytes);
  file.commit();
}

/// An Esri band-interleaved raster, with a pixel centre on each corner of `box`.
void write_raster(fs::path path, const Box& box, double spacing, double (*value)(double, double)) {
  const int columns = static_cast<int>(box.width() / spacing) + 1;
  const int rows = static_cast<int>(box.height() / spacing) + 1;
  std::vector<float> pixels;
  pixels.reserve(static_cast<size_t>(columns) * rows);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      pixels.push_back(
          static_cast<float>(value(box.xmin + column * spacing, box.ymax - row * spacing)));
    }
  }
  write_file(path, pixels.data(), pixels.size() * sizeof(float));

  const std::string header = fmt::format(
      "NROWS {}\nNCOLS {}\nNBITS 32\nPIXELTYPE FLOAT\nBYTEORDER {}\nULXMAP {}\nULYMAP {}\n"
      "XDIM {}\nYDIM {}\n",
      rows, columns, std::endian::native == std::endian::little ? 'I' : 'M', box.xmin, box.ymax,
      spacing, spacing);
  write_file(path.replace_extension(".hdr"), header.data(), header.size());
}

}  // namespace

DemoTerrain write_demo_terrain(const fs::path& folder) {
  write_raster(folder / "hills.bil", kHills, 1, hills);
  write_raster(folder / "lane.bil", kLane, 0.125, lane);
  write_raster(folder / "cover.bil", kHills, 8, cover);
  write_file(folder / "layout.toml", kLayout, std::string_view(kLayout).size());
  return {folder / "layout.toml",
          "2 x 2 km of wooded hills at 1 m, with a 1 km gravel lane at 12.5 cm",
          {{-530, 0}, {530, 0}, {900, 600}}};
}

}  // namespace underfoot
