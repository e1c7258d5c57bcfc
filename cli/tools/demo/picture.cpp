#include "cli/tools/demo/picture.hpp"

#include <cmath>
#include <numeric>

#include "cli/tools/drive/path.hpp"
#include "compiler/export/hazard_maps.hpp"
#include "compiler/readback/raster_files.hpp"
#include "compiler/readback/relief.hpp"

namespace underfoot {
namespace {

constexpr int kPixels = 1280;

/// With a soft edge. `radius` is in pixels.
void draw_line(Image& image, const RasterGrid& grid, const Path& path, double radius,
               Colour colour) {
  std::vector<float> cover(grid.pixels());
  const int steps = static_cast<int>(2 * path.length() / grid.spacing), reach = int(radius) + 2;
  for (int step = 0; step <= steps; ++step) {
    const PointRow at = path.at(path.length() * step / steps);
    const double x = (at.x - grid.north_west.x) / grid.spacing,
                 y = (grid.north_west.y - at.y) / grid.spacing;
    for (int row = std::max(0, int(y) - reach); row < std::min(grid.rows, int(y) + reach); ++row) {
      for (int column = std::max(0, int(x) - reach);
           column < std::min(grid.columns, int(x) + reach); ++column) {
        float& share = cover[grid.index(column, row)];
        share =
            std::max(share, float(std::min(1.0, radius + 0.5 - std::hypot(column - x, row - y))));
      }
    }
  }
  for (size_t at = 0; at < cover.size(); ++at) {
    if (cover[at] > 0) image.pixels[at] = mix(image.pixels[at], colour, cover[at]);
  }
}

}  // namespace

void write_picture(const std::filesystem::path& png, const std::filesystem::path& database,
                   const std::string& server, std::span<const DrawnRoute> routes) {
  const OpenTerrain terrain(database);
  ExportOptions live;
  live.server = server;
  apply_events(terrain, live);
  const Box box = terrain.description().bounds();
  const double pixel = box.width() / kPixels;
  const RasterGrid grid{{box.xmin + pixel / 2, box.ymax - pixel / 2},
                        pixel,
                        kPixels,
                        static_cast<int>(box.height() / pixel)};
  Image image = shaded_relief(terrain, grid);
  draw_hazards(image, terrain, grid);
  for (const DrawnRoute& route : routes) {
    const Path path(route.points, "the demo's route");
    draw_line(image, grid, path, 2.6, {30, 30, 30});
    draw_line(image, grid, path, 1.6, route.colour);
  }
  write_png(png, image);
}

void write_close_up(const std::filesystem::path& png, const uf::Terrain& terrain, const Box& box) {
  const double pixel = box.width() / kPixels;
  const RasterGrid grid{
      {box.xmin, box.ymax}, pixel, kPixels, static_cast<int>(box.height() / pixel)};
  uf::Cursor cursor = terrain.cursor();
  cursor.wait(std::midpoint(box.xmin, box.xmax), std::midpoint(box.ymin, box.ymax),
              std::hypot(box.width(), box.height()) / 2, 10);
  Image image(grid.columns, grid.rows);
  std::vector<float> heights(grid.pixels());
  for (size_t k = 0; k < heights.size(); ++k) {
    const Point at = grid.centre(int(k % kPixels), int(k / kPixels));
    const uf_sample ground = cursor.query(at.x, at.y);
    heights[k] = static_cast<float>(ground.z);
    // Pressed soil is darker.
    image.pixels[k] =
        mix(material_colour(ground.material), {}, (ground.overlay & UF_DEFORMED) != 0 ? 0.25 : 0);
  }
  const std::vector<float> shades = hillshade(grid, heights);
  std::ranges::transform(image.pixels, shades, image.pixels.begin(), lit);
  write_png(png, image);
}

}  // namespace underfoot
