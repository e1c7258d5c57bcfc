#include "compiler/export/mobility_files.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <cmath>

#include "compiler/readback/raster_files.hpp"
#include "compiler/readback/relief.hpp"

namespace underfoot {
namespace {

/// In pixels: the longer side of the map in a picture, and the room for its legend.
constexpr int kMapSide = 1400, kLegendWidth = 340, kLeastPictureHeight = 720;

/// From a crawl to the top speed. No cause of no-go is yellow or green.
constexpr std::array<Colour, 4> kSpeedTints{
    {{255, 244, 170}, {190, 222, 120}, {80, 176, 96}, {0, 96, 64}}};
constexpr std::array<Colour, kLimitWords.size()> kNoGoTints{{
    {},               // none
    {208, 48, 44},    // slope
    {168, 108, 48},   // soil
    {124, 72, 164},   // vegetation
    {48, 120, 220},   // water
    {36, 32, 32},     // fire
    {130, 220, 240},  // surface
    {250, 150, 40},   // power
    {240, 110, 200},  // obstacle
    {255, 255, 255},  // outside
}};

/// The square root gives more of the ramp to the low speeds that most ground has.
Colour speed_tint(double speed, double top_speed) {
  return ramp(kSpeedTints, std::sqrt(speed / top_speed));
}

RasterGrid raster_of(const uf_mobility& map, double spacing, int columns, int rows) {
  return {{map.bounds[0] + spacing / 2, map.bounds[3] - spacing / 2}, spacing, columns, rows};
}

/// `row` counts from the north, as a raster's does, but the map's rows begin in the south.
size_t index_from_north(const uf_mobility& map, size_t column, size_t row) {
  return (map.rows - 1 - row) * map.columns + column;
}

/// The mean colour of the map's pixels that one of the picture's covers.
Colour tint_at(const uf_mobility& map, double top_speed, const RasterGrid& grid, int x, int y) {
  const auto span = [](size_t at, size_t from, size_t to) {
    return std::pair{at * to / from, std::max(at * to / from + 1, (at + 1) * to / from)};
  };
  const auto [west, east] = span(x, grid.columns, map.columns);
  const auto [north, south] = span(y, grid.rows, map.rows);
  size_t red = 0, green = 0, blue = 0;
  for (size_t row = north; row < south; ++row) {
    for (size_t column = west; column < east; ++column) {
      const size_t k = index_from_north(map, column, row);
      const Colour tint = mobility_tint(map.speed[k], map.limit[k], top_speed);
      red += tint.r, green += tint.g, blue += tint.b;
    }
  }
  const size_t count = (east - west) * (south - north);
  return {uint8_t(red / count), uint8_t(green / count), uint8_t(blue / count)};
}

/// A server's heights may be coarse, which is good enough for shading.
std::vector<float> shades_of(const uf::Terrain& terrain, const RasterGrid& grid) {
  uf::Cursor cursor = terrain.cursor();
  std::vector<float> heights(grid.pixels());
  constexpr int kStrip = 32;  // Columns of a strip share their pages.
  for (int first = 0; first < grid.rows; first += kStrip) {
    for (int column = 0; column < grid.columns; ++column) {
      for (int row = first; row < std::min(first + kStrip, grid.rows); ++row) {
        const Point at = grid.centre(column, row);
        const uf_sample top = cursor.query(at.x, at.y);
        heights[grid.index(column, row)] = (top.status & UF_OUTSIDE) != 0 ? NAN : float(top.z);
      }
    }
  }
  return hillshade(grid, heights);
}

std::vector<LegendEntry> mobility_legend(const uf_mobility& map, double top_speed) {
  std::vector<LegendEntry> legend;
  for (const double share : {1.0, 0.5, 0.25, 0.1, 0.02}) {
    legend.push_back({speed_tint(share, 1), fmt::format("{:.3g} m/s", share * top_speed)});
  }
  std::array<bool, kLimitWords.size()> stops{};
  for (size_t k = 0; k < map.columns * map.rows; ++k) stops[map.limit[k]] |= map.speed[k] == 0;
  for (size_t limit = 0; limit < UF_LIMIT_OUTSIDE; ++limit) {
    if (stops[limit])
      legend.push_back({kNoGoTints[limit], fmt::format("no-go {}", kLimitWords[limit])});
  }
  return legend;
}

}  // namespace

Colour mobility_tint(double speed, uint8_t limit, double top_speed) {
  return speed > 0 ? speed_tint(speed, top_speed) : kNoGoTints.at(limit);
}

void write_mobility_geotiff(const std::filesystem::path& path, const uf_mobility& map,
                            const std::string& crs, Reporter& reporter) {
  const auto band = [&map](const auto* values) {
    return [&map, values](int column, int row, const RasterGrid& window, std::span<float> out) {
      for (int y = 0; y < window.rows; ++y) {
        std::copy_n(values + index_from_north(map, column, row + y), window.columns,
                    &out[window.index(0, y)]);
      }
    };
  };
  write_geotiff(path, raster_of(map, map.spacing, int(map.columns), int(map.rows)), crs,
                {{"speed", band(map.speed), "m/s"}, {"limit", band(map.limit), ""}}, reporter,
                BandValues::few);
}

void write_mobility_picture(const std::filesystem::path& path, const uf_mobility& map,
                            double top_speed, const uf::Terrain& terrain) {
  // A small map is enlarged by a whole factor, so that its pixels stay equal.
  const double fit = kMapSide / static_cast<double>(std::max(map.columns, map.rows));
  const double scale = fit > 1 ? std::floor(fit) : fit;
  const auto scaled = [scale](size_t pixels) {
    return std::max(1, int(std::lround(scale * double(pixels))));
  };
  const RasterGrid grid =
      raster_of(map, map.spacing / scale, scaled(map.columns), scaled(map.rows));
  const std::vector<float> shades = shades_of(terrain, grid);

  Image image(kLegendWidth + std::max(grid.columns, kLegendWidth),
              std::max(grid.rows, kLeastPictureHeight));
  std::ranges::fill(image.pixels, kNoGoTints[UF_LIMIT_OUTSIDE]);
  tbb::parallel_for(0, grid.rows, [&](int row) {
    for (int column = 0; column < grid.columns; ++column) {
      image.at(kLegendWidth + column, image.height - grid.rows + row) =
          lit(tint_at(map, top_speed, grid, column, row), 0.5F * shades[grid.index(column, row)]);
    }
  });
  draw_legend(image, mobility_legend(map, top_speed));
  write_png(path, image);
}

}  // namespace underfoot
