#include "layout-tool/server/edit/map_tile.hpp"

#include <bit>
#include <cmath>

#include "compiler/readback/relief.hpp"
#include "compiler/source/fit/grading.hpp"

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

/// The pixels along the side of a cell of `part`, as a power of two. 0 unless it is a grid that has
/// its own heights.
int pixels_to_a_cell(const Source& part, const Joint& joint, const RasterGrid& tile) {
  if (joint.how != Combine::replace && joint.how != Combine::add) return 0;
  const std::vector<Detail> details = part.details();
  if (details.empty() || details.front().kind != Detail::Kind::grid) return 0;
  const double pixels = std::min<double>(details.front().spacing / tile.spacing, tile.columns);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(pixels)));
}

std::vector<float> heights_of(const Source& part, const RasterGrid& grid) {
  std::vector<Point> points;
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; ++column)
      points.push_back(grid.centre(column, row));
  }
  Columns columns;
  part.sample(points, columns);
  std::vector<float> heights(points.size(), NAN);
  for (size_t k = 0; k < points.size(); ++k) {
    if (!columns[k].empty())
      heights[k] = static_cast<float>(columns[k].back().z - columns.all()[0].z);
  }
  return heights;
}

/// For the pixels of `grid`, which is a tile and its border. A raster's cells that span several
/// pixels would show as facets, so those are lit once each, and blended. All else stays sharp.
std::vector<float> shades_of(const Scene& scene, const RasterGrid& tile, const RasterGrid& grid,
                             const TopSurface& top, double steep) {
  std::vector<float> shades = hillshade(grid, top.heights, steep);
  const std::vector<const Source*> parts = scene.surfaces->parts();
  const std::vector<Joint> joints = scene.surfaces->joints();
  const Point low = tile.centre(0, tile.rows), high = tile.centre(tile.columns, 0);
  for (size_t id = 0; id < parts.size(); ++id) {
    if (!parts[id]->bounds().touches({low.x, low.y, high.x, high.y})) continue;
    const int step = pixels_to_a_cell(*parts[id], joints[id], tile);
    if (step < 2) continue;
    const int side = tile.columns / step + 3;
    const RasterGrid coarse{tile.centre(-step, -step), tile.spacing * step, side, side};
    const std::vector<float> heights = heights_of(*parts[id], coarse);
    const std::vector<float> few = hillshade(coarse, heights, steep);
    for (int row = 0; row < tile.rows; ++row) {
      for (int column = 0; column < tile.columns; ++column) {
        const size_t k = grid.index(column + 1, row + 1);
        if (top.surfaces[k].source != id || top.rises[k] != 0) continue;
        const size_t corner = coarse.index(column / step + 1, row / step + 1);
        const float *near = &few[corner], *z = &heights[corner];
        if (std::isnan(z[0] + z[1] + z[side] + z[side + 1])) continue;
        const float across = 1.0F * (column % step) / step, down = 1.0F * (row % step) / step;
        shades[k] = std::lerp(std::lerp(near[0], near[1], across),
                              std::lerp(near[side], near[side + 1], across), down);
      }
    }
  }
  return shades;
}

/// How strong an edge runs between the pixels `a` and `b`, which lies `to_b` from it. A rim or a
/// step is 1. The border of a source's material, a graded slope or a lower level is less.
double edge_ink(const TopSurface& top, size_t a, size_t b, Point to_b) {
  constexpr double kLeastStep = 0.01, kFaint = 0.45;
  // Ground may bend by this much between two pixels without being taken for a step.
  constexpr double kBend = 0.15;
  if (top.levels[b] == 0) return 0;
  const Surface &from = top.surfaces[a], &to = top.surfaces[b];
  if (from.source != to.source) return 1;
  if (!from.has_shape_of(to)) {
    // Across a mere crease, the rise lies between those that the two gradients give.
    const double first = from.dzdx * to_b.x + from.dzdy * to_b.y;
    const double second = to.dzdx * to_b.x + to.dzdy * to_b.y;
    const double rise = to.z - from.z;
    const double step = std::max(std::min(first, second) - rise, rise - std::max(first, second));
    if (step > kLeastStep + kBend * std::hypot(to_b.x, to_b.y)) return 1;
  }
  const bool slope_ends = (top.rises[a] == 0) != (top.rises[b] == 0);
  const bool deck_ends = top.levels[a] != top.levels[b];
  return slope_ends || deck_ends || from.material != to.material ? kFaint : 0;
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

std::vector<float> graded_rises(const Scene& scene, std::span<const Point> points,
                                const Columns& columns) {
  std::vector<float> rises(points.size());
  if (scene.fitted.empty()) return rises;
  const std::vector<Joint> joints = scene.surfaces->joints();
  Columns before;
  // Each run of plain sources is compared with what it was before the next source was fitted.
  for (size_t id = 0, first = 0; id < joints.size(); ++id) {
    if (!joints[id].fitting) continue;
    if (first < id) joints[id].fitting->earlier->sample(points, before);
    for (size_t k = 0; first < id && k < points.size(); ++k) {
      const Surface *now = fit::ground_of(columns[k]), *old = fit::ground_of(before[k]);
      if (now == nullptr || old == nullptr || now != &columns[k].back()) continue;
      if (now->source >= first && now->source < id && !now->has_shape_of(*old))
        rises[k] = static_cast<float>(now->z - old->z);
    }
    first = id + 1;
  }
  return rises;
}

TopSurface sample_top(const Scene& scene, const RasterGrid& grid,
                      const std::function<void(int)>& on_progress) {
  const size_t count = grid.pixels();
  TopSurface top{
      std::vector<float>(count, NAN), std::vector<uint16_t>(count), NAN,
      std::vector<Surface>(count),    std::vector<uint32_t>(count), std::vector<float>(count)};
  const Box bounds = scene.surfaces->bounds();
  std::vector<Point> points;
  std::vector<size_t> pixels;
  std::vector<uint16_t> cover;
  Columns columns;
  for (int left = 0; left < grid.columns; left += kStripColumns) {
    if (on_progress) on_progress(left);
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
    const std::vector<float> rises = graded_rises(scene, points, columns);
    for (size_t k = 0; k < points.size(); ++k) {
      if (columns[k].empty()) continue;
      const Surface& surface = columns[k].back();
      if (std::isnan(top.base)) top.base = surface.z;
      top.heights[pixels[k]] = static_cast<float>(surface.z - top.base);
      top.materials[pixels[k]] = surface.material == kNoMaterial ? cover[k] : surface.material;
      top.surfaces[pixels[k]] = surface;
      top.levels[pixels[k]] = static_cast<uint32_t>(columns[k].size());
      top.rises[pixels[k]] = rises[k];
    }
  }
  return top;
}

Image draw_tile(const Scene& scene, const RasterGrid& tile, const MapStyle& style) {
  constexpr Colour kContour{74, 54, 32}, kPaper{250, 249, 242}, kEdge{30, 38, 41};
  // The page's legend has these two as well.
  constexpr Colour kCutting{224, 96, 64}, kEmbankment{150, 96, 214};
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
      // The tint goes over the shade, or a slope that faces away from the light would be black.
      if (style.grading && top.rises[k] != 0)
        colour = mix(colour, top.rises[k] < 0 ? kCutting : kEmbankment, 0.65);
      if (style.interval > 0) {
        const double across = top.heights[k + 1] - top.heights[k - 1];
        const double down = top.heights[k + grid.columns] - top.heights[k - grid.columns];
        const double rise = std::sqrt(across * across + down * down) / 2;
        colour = mix(colour, kContour, contour_ink(z, rise, style.interval));
      }
      if (style.edges) {
        const double ink = std::max(edge_ink(top, k, k + 1, {tile.spacing, 0}),
                                    edge_ink(top, k, k + grid.columns, {0, -tile.spacing}));
        colour = mix(colour, kEdge, 0.6 * ink);
      }
      image.at(column, row) = colour;
    }
  }
  return image;
}

}  // namespace underfoot::tool
