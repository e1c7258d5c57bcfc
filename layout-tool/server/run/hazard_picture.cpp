#include "layout-tool/server/run/hazard_picture.hpp"

#include <cmath>

#include "compiler/readback/image.hpp"
#include "layout-tool/server/inspect/packing.hpp"

namespace underfoot::tool {
namespace {

Colour hazard_colour(uint8_t overlay, float depth) {
  constexpr Colour kShallow{70, 160, 235}, kDeep{14, 62, 160}, kBurned{52, 30, 24, 205};
  if (depth <= 0) return (overlay & UF_BURNED) != 0 ? kBurned : kTransparent;
  Colour water = mix(kShallow, kDeep, depth / (depth + 2));
  water.a = 215;
  return water;
}

}  // namespace

std::string hazard_picture(const OpenTerrain& terrain, const RasterGrid& grid) {
  constexpr int kRowsAtOnce = 64;
  const int columns = grid.columns, rows = grid.rows;
  const size_t most = static_cast<size_t>(columns) * kRowsAtOnce;
  std::vector<double> x, y;
  std::vector<size_t> pixels;
  std::vector<float> depths(most);
  std::vector<uint8_t> overlays(most);
  std::vector<uint32_t> statuses(most);
  auto out = uf::sized<uf_samples>();
  out.water_depth = depths.data();
  out.overlay = overlays.data();
  out.status = statuses.data();

  const Box all = terrain.description().bounds();
  uf::Cursor cursor = terrain.cursor();
  Image image(columns, rows);
  for (int first = 0; first < rows; first += kRowsAtOnce) {
    x.clear(), y.clear(), pixels.clear();
    for (int row = first; row < std::min(rows, first + kRowsAtOnce); ++row) {
      for (int column = 0; column < columns; ++column) {
        const Point p = grid.centre(column, row);
        if (!all.contains(p)) continue;
        x.push_back(p.x);
        y.push_back(p.y);
        pixels.push_back(grid.index(column, row));
      }
    }
    cursor.query_batch(pixels.size(), x.data(), y.data(), nullptr, out);
    for (size_t k = 0; k < pixels.size(); ++k) {
      if ((statuses[k] & UF_OUTSIDE) != 0) continue;
      image.pixels[pixels[k]] = hazard_colour(overlays[k], depths[k]);
    }
  }
  return packed(image.pixels);
}

}  // namespace underfoot::tool
