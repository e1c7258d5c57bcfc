#include "compiler/readback/relief.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace underfoot {
namespace {

constexpr std::array<Colour, 6> kHeightTints{{{122, 160, 118},
                                              {165, 188, 134},
                                              {211, 209, 158},
                                              {205, 178, 134},
                                              {184, 154, 128},
                                              {228, 222, 214}}};
/// From the finest zone to the coarsest.
constexpr std::array<Colour, 6> kZoneTints{
    {{200, 20, 110}, {240, 90, 30}, {245, 200, 20}, {10, 175, 160}, {30, 110, 230}, {70, 40, 150}}};

/// The gradient from the neighbours that exist.
double slope_between(float before, float here, float after, double spacing) {
  const int steps = (std::isnan(before) ? 0 : 1) + (std::isnan(after) ? 0 : 1);
  if (steps == 0) return 0;
  return ((std::isnan(after) ? here : after) - (std::isnan(before) ? here : before)) /
         (steps * spacing);
}

Point gradient_at(const RasterGrid& grid, std::span<const float> heights, int column, int row) {
  const auto z = [&](int c, int r) {
    return c < 0 || r < 0 || c >= grid.columns || r >= grid.rows ? NAN : heights[grid.index(c, r)];
  };
  const float here = z(column, row);
  if (std::isnan(here)) return {};
  return {slope_between(z(column - 1, row), here, z(column + 1, row), grid.spacing),
          slope_between(z(column, row + 1), here, z(column, row - 1), grid.spacing)};
}

}  // namespace

double steep_slope(const RasterGrid& grid, std::span<const float> heights) {
  std::vector<double> slopes;
  const size_t stride = grid.pixels() / 50000 * 2 + 1;
  for (size_t k = 0; k < grid.pixels(); k += stride) {
    if (std::isnan(heights[k])) continue;
    const Point g = gradient_at(grid, heights, static_cast<int>(k % grid.columns),
                                static_cast<int>(k / grid.columns));
    slopes.push_back(std::hypot(g.x, g.y));
  }
  if (slopes.empty()) return 0;
  const auto steep = slopes.begin() + static_cast<ptrdiff_t>(slopes.size() * 9 / 10);
  std::nth_element(slopes.begin(), steep, slopes.end());
  return *steep;
}

std::vector<float> hillshade(const RasterGrid& grid, std::span<const float> heights) {
  return hillshade(grid, heights, steep_slope(grid, heights));
}

std::vector<float> hillshade(const RasterGrid& grid, std::span<const float> heights, double steep) {
  // The light stands 45 degrees high.
  constexpr double kSideways = 0.5, kUp = 0.70710678;
  const double scale = std::clamp(0.55 / std::max(steep, 1e-3), 1.0, 8.0);
  std::vector<float> shades(grid.pixels());
  tbb::parallel_for(0, grid.rows, [&](int row) {
    for (int column = 0; column < grid.columns; ++column) {
      const Point g = gradient_at(grid, heights, column, row);
      const double x = g.x * scale, y = g.y * scale;
      const double light = (kSideways * (x - y) + kUp) / std::sqrt(x * x + y * y + 1);
      const double shade = (light - kUp) / (light > kUp ? 1 - kUp : kUp);
      shades[grid.index(column, row)] = static_cast<float>(std::clamp(shade, -1.0, 1.0));
    }
  });
  return shades;
}

Colour lit(Colour colour, float shade) {
  constexpr Colour kShadow{24, 30, 54}, kSun{255, 252, 236};
  return shade < 0 ? mix(colour, kShadow, -0.8 * shade) : mix(colour, kSun, 0.35 * shade);
}

Colour height_tint(double share) {
  return ramp(kHeightTints, share);
}

Colour material_colour(uint16_t id) {
  constexpr std::array<Colour, UF_MATERIAL_WATER + 1> kBuiltIn{{
      {184, 160, 126},  // dirt
      {112, 114, 120},  // asphalt
      {196, 195, 190},  // concrete
      {152, 138, 130},  // cobble
      {178, 172, 158},  // gravel
      {156, 188, 122},  // grass
      {150, 164, 108},  // shrub
      {98, 146, 100},   // forest
      {228, 210, 160},  // sand
      {134, 110, 84},   // mud
      {242, 245, 250},  // snow
      {196, 226, 238},  // ice
      {166, 158, 150},  // rock
      {96, 150, 204},   // water
  }};
  constexpr std::array<Colour, 5> kCustom{
      {{190, 140, 150}, {140, 150, 190}, {130, 180, 170}, {200, 180, 120}, {170, 140, 190}}};
  return id < kBuiltIn.size() ? kBuiltIn[id] : kCustom[id % kCustom.size()];
}

Image shaded_relief(const OpenTerrain& terrain, const RasterGrid& grid) {
  constexpr int kRows = 32;
  std::vector<float> heights(grid.pixels());
  std::vector<uint16_t> materials(grid.pixels());
  tbb::parallel_for(0, grid.rows, kRows, [&](int row) {
    const RasterGrid strip = grid.window(0, row, grid.columns, kRows);
    terrain.read_top(
        strip, std::span(heights).subspan(grid.index(0, row), strip.pixels()),
        {.materials = std::span(materials).subspan(grid.index(0, row), strip.pixels())});
  });

  float lowest = INFINITY, highest = -INFINITY;
  uint16_t first_material = 0;
  bool several = false;
  for (size_t k = 0; k < heights.size(); ++k) {
    if (std::isnan(heights[k])) continue;
    if (std::isinf(lowest)) first_material = materials[k];
    several |= materials[k] != first_material;
    lowest = std::min(lowest, heights[k]);
    highest = std::max(highest, heights[k]);
  }

  const std::vector<float> shades = hillshade(grid, heights);
  Image image(grid.columns, grid.rows);
  tbb::parallel_for(size_t{0}, heights.size(), [&](size_t k) {
    if (std::isnan(heights[k])) return;
    const Colour tint = height_tint((heights[k] - lowest) / std::max(highest - lowest, 1.0F));
    image.pixels[k] =
        lit(several ? mix(material_colour(materials[k]), tint, 0.1) : tint, shades[k]);
  });
  return image;
}

void draw_zones(Image& image, const OpenTerrain& terrain, const RasterGrid& grid) {
  const TerrainDescription& description = terrain.description();
  std::vector<uint32_t> ids(grid.pixels());
  tbb::parallel_for(0, grid.rows, [&](int row) {
    for (int column = 0; column < grid.columns; ++column) {
      ids[grid.index(column, row)] = terrain.zone_at(grid.centre(column, row));
    }
  });
  std::map<int, Colour> colours;
  for (size_t k = 0; k < ids.size(); ++k) {
    if (image.pixels[k].a != 0) colours.try_emplace(description.zones[ids[k]].level);
  }
  std::vector<LegendEntry> legend;
  for (auto& [level, colour] : colours) {
    const size_t last = colours.size() - 1;
    colour = ramp(kZoneTints, last == 0 ? 0.8 : 1.0 * legend.size() / last);
    legend.push_back({colour, fmt::format("{:.4g} m", description.lattice.spacing(level))});
  }

  // A seam is drawn on its finer side. A border between two parts of one zone is faint.
  tbb::parallel_for(0, grid.rows, [&](int row) {
    for (int column = 0; column < grid.columns; ++column) {
      const uint32_t id = ids[grid.index(column, row)];
      const Zone& zone = description.zones[id];
      double strength = 0;
      for (const auto& [dx, dy] : {std::pair{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
        const int x = column + dx, y = row + dy;
        const bool on_frame = x < 0 || y < 0 || x >= grid.columns || y >= grid.rows;
        const uint32_t other_id = on_frame ? id : ids[grid.index(x, y)];
        const Zone& other = description.zones[other_id];
        if (on_frame || other.level > zone.level) strength = 0.9;
        if (other_id > id && other.level == zone.level) {
          strength = std::max(strength, other.name == zone.name ? 0.15 : 0.9);
        }
      }
      Colour& pixel = image.at(column, row);
      if (pixel.a != 0) pixel = mix(pixel, colours.at(zone.level), strength);
    }
  });
  draw_legend(image, legend);
}

}  // namespace underfoot
