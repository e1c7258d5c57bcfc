#include "layout-tool/server/edit/map_tile.hpp"

#include <bit>
#include <cmath>

#include "compiler/readback/relief.hpp"

namespace underfoot::tool {
namespace {

/// Narrow strips keep the points close together, however far apart the pixels are.
constexpr int kStripColumns = 16;
constexpr int kContoursToAnIndex = 5;
/// Gentler terrain is exaggerated no further.
constexpr double kLeastSteep = 0.15;

/// How much of a pixel a contour covers. `rise` is the change of height across the pixel.
double contour_ink(double z, double rise, double interval) {
  const double pixels_apart = interval / rise;
  if (!(pixels_apart < 1e4)) return 0;
  const double nearest = std::round(z / interval);
  const bool is_index = std::fmod(nearest, kContoursToAnIndex) == 0;
  const double distance = std::abs(z - nearest * interval) / rise;
  const double cover = std::clamp((is_index ? 1.1 : 0.9) - distance, 0.0, 1.0);
  // Lines that crowd would only darken the slope.
  return cover * (is_index ? 0.5 : 0.26) * std::clamp((pixels_apart - 1.5) / 2.5, 0.0, 1.0);
}

/// The pixels along the side of the finest source's cell there, as a power of two.
int pixels_to_a_cell(const Scene& scene, const RasterGrid& tile) {
  const Point low = tile.centre(0, tile.rows), high = tile.centre(tile.columns, 0);
  double finest = tile.spacing * tile.columns;
  for (const Source* part : scene.surfaces->parts()) {
    if (!part->bounds().touches({low.x, low.y, high.x, high.y})) continue;
    for (const Detail& detail : part->details()) {
      if (detail.box.touches({low.x, low.y, high.x, high.y})) {
        finest = std::min(finest, detail.zone_spacing().value_or(0));
      }
    }
  }
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(finest / tile.spacing)));
}

/// For the pixels of `grid`, which is a tile and its border. Cells that span several pixels would
/// show as facets, so those are lit once each, and blended.
std::vector<float> shades_of(const Scene& scene, const RasterGrid& tile, const RasterGrid& grid,
                             const TopSurface& top, double steep) {
  const int step = pixels_to_a_cell(scene, tile);
  if (step < 2) return hillshade(grid, top.heights, steep);
  const int side = tile.columns / step + 3;
  const RasterGrid coarse{tile.centre(-step, -step), tile.spacing * step, side, side};
  const std::vector<float> few = hillshade(coarse, sample_top(scene, coarse).heights, steep);
  std::vector<float> shades(grid.pixels());
  for (int row = 0; row < tile.rows; ++row) {
    for (int column = 0; column < tile.columns; ++column) {
      const float* near = &few[coarse.index(column / step + 1, row / step + 1)];
      const float across = 1.0F * (column % step) / step, down = 1.0F * (row % step) / step;
      shades[grid.index(column + 1, row + 1)] = std::lerp(
          std::lerp(near[0], near[1], across), std::lerp(near[side], near[side + 1], across), down);
    }
  }
  return shades;
}

}  // namespace

RasterGrid tile_of(const Request& request) {
  constexpr double kFurthest = 1e10;
  const double spacing = request["spacing"].number_in(1e-6, 1e6);
  return {{request["x"].number_in(-kFurthest, kFurthest) + spacing / 2,
           request["y"].number_in(-kFurthest, kFurthest) - spacing / 2},
          spacing,
          kTilePixels,
          kTilePixels};
}

TopSurface sample_top(const Scene& scene, const RasterGrid& grid) {
  TopSurface top{std::vector<float>(grid.pixels(), NAN), std::vector<uint16_t>(grid.pixels()), NAN};
  const Box bounds = scene.surfaces->bounds();
  std::vector<Point> points;
  std::vector<size_t> pixels;
  std::vector<uint16_t> cover;
  Columns columns;
  for (int left = 0; left < grid.columns; left += kStripColumns) {
    points.clear();
    pixels.clear();
    for (int row = 0; row < grid.rows; ++row) {
      for (int column = left; column < std::min(left + kStripColumns, grid.columns); ++column) {
        if (!bounds.contains(grid.centre(column, row))) continue;
        points.push_back(grid.centre(column, row));
        pixels.push_back(grid.index(column, row));
      }
    }
    cover.resize(points.size());
    scene.surfaces->sample(points, columns);
    scene.surfaces->land_cover().sample(points, cover);
    for (size_t k = 0; k < points.size(); ++k) {
      if (columns[k].empty()) continue;
      const Surface& surface = columns[k].back();
      if (std::isnan(top.base)) top.base = surface.z;
      top.heights[pixels[k]] = static_cast<float>(surface.z - top.base);
      top.materials[pixels[k]] = surface.material == kNoMaterial ? cover[k] : surface.material;
    }
  }
  return top;
}

Image draw_tile(const Scene& scene, const RasterGrid& tile, const MapStyle& style) {
  constexpr Colour kContour{74, 54, 32}, kPaper{250, 249, 242};
  const RasterGrid grid{tile.centre(-1, -1), tile.spacing, tile.columns + 2, tile.rows + 2};
  const TopSurface top = sample_top(scene, grid);
  const std::vector<float> shades =
      shades_of(scene, tile, grid, top, std::max(style.steep, kLeastSteep));
  Image image(tile.columns, tile.rows);
  for (int row = 0; row < tile.rows; ++row) {
    for (int column = 0; column < tile.columns; ++column) {
      const size_t k = grid.index(column + 1, row + 1);
      if (std::isnan(top.heights[k])) continue;
      const double z = top.base + top.heights[k];
      Colour colour = height_tint((z - style.lowest) / std::max(style.highest - style.lowest, 1.0));
      if (style.materials) colour = mix(material_colour(top.materials[k]), colour, 0.15);
      // Pale enough for what is drawn over it.
      colour = mix(colour, kPaper, 0.22);
      if (style.hillshade) colour = lit(colour, 0.8F * shades[k]);
      if (style.interval > 0) {
        const double across = top.heights[k + 1] - top.heights[k - 1];
        const double down = top.heights[k + grid.columns] - top.heights[k - grid.columns];
        const double rise = std::sqrt(across * across + down * down) / 2;
        colour = mix(colour, kContour, contour_ink(z, rise, style.interval));
      }
      image.at(column, row) = colour;
    }
  }
  return image;
}

}  // namespace underfoot::tool
