#include "compiler/verify/error_map.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "compiler/readback/raster_files.hpp"
#include "compiler/readback/relief.hpp"

namespace underfoot {
namespace {

constexpr std::array<Colour, 3> kWithin{{{232, 234, 230}, {150, 205, 170}, {245, 205, 70}}};
constexpr Colour kOver{220, 30, 35}, kLayersDiffer{150, 0, 170}, kAtStep{50, 110, 215};

WindowFiller copy_from(const RasterGrid& grid, const std::vector<float>& all) {
  return [&grid, &all](int column, int row, const RasterGrid& window, std::span<float> values) {
    for (int r = 0; r < window.rows; ++r) {
      std::copy_n(&all[grid.index(column, row + r)], window.columns, &values[window.index(0, r)]);
    }
  };
}

Image picture_of(const ErrorMap& map, double tolerance, const OpenTerrain& terrain) {
  std::vector<float> heights(map.grid.pixels());
  terrain.read_top(map.grid, heights);
  const std::vector<float> shades = hillshade(map.grid, heights);
  Image image(map.grid.columns, map.grid.rows);
  for (size_t k = 0; k < heights.size(); ++k) {
    const float error = map.errors[k];
    if (error > tolerance) {
      image.pixels[k] = error == ErrorMap::kWrongLevels ? kLayersDiffer : kOver;
    } else if (!std::isnan(map.at_steps[k])) {
      image.pixels[k] = kAtStep;
    } else if (!std::isnan(error)) {
      image.pixels[k] = lit(ramp(kWithin, error / tolerance), shades[k] / 2);
    }
  }
  draw_legend(image, {{kWithin[0], "0"},
                      {kWithin[1], fmt::format("{:g} m", tolerance / 2)},
                      {kWithin[2], fmt::format("{:g} m", tolerance)},
                      {kOver, "over"},
                      {kLayersDiffer, "wrong levels"},
                      {kAtStep, "on an edge"}});
  return image;
}

}  // namespace

void write_error_map(const std::filesystem::path& path, const ErrorMap& map, double tolerance,
                     const OpenTerrain& terrain, Reporter& reporter) {
  if (format_of(path) == ".png") return write_png(path, picture_of(map, tolerance, terrain));
  write_geotiff(path, map.grid, terrain.description().crs,
                {{"error", copy_from(map.grid, map.errors)},
                 {"error at steps", copy_from(map.grid, map.at_steps)}},
                reporter);
}

}  // namespace underfoot
