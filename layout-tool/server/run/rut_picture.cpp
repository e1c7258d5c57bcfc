#include "layout-tool/server/run/rut_picture.hpp"

#include <array>
#include <cmath>

#include "compiler/geo/gdal.hpp"
#include "layout-tool/server/inspect/packing.hpp"
#include "layout-tool/server/inspect/scratch_folder.hpp"
#include "layout-tool/server/inspect/view_grid.hpp"

namespace underfoot::tool {
namespace {

/// The pixels, of `count`, that a node reaches into. `place` and `size` are in pixels.
std::pair<int, int> pixels_under(double place, double size, int count) {
  const auto within = [count](double pixel) { return int(std::clamp(pixel, 0.0, 1.0 * count)); };
  if (size <= 1) return {within(std::floor(place)), within(std::floor(place) + 1)};
  return {within(std::round(place - size / 2)), within(std::round(place + size / 2))};
}

/// The file has a pixel for each node, and stores only the blocks that have a rut.
void add_ruts(const std::filesystem::path& file, const RasterGrid& grid, std::vector<float>& out) {
  const gdal::Dataset dataset = gdal::open(file, GDAL_OF_RASTER);
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
  std::array<double, 6> to_metres{};
  GDALGetGeoTransform(dataset.get(), to_metres.data());
  const Box view = bounds_of(grid);
  const double size = to_metres[1] / grid.spacing;
  const double west = (to_metres[0] - view.xmin) / grid.spacing;
  const double north = (view.ymax - to_metres[3]) / grid.spacing;

  int width = 0, height = 0;
  GDALGetBlockSize(band, &width, &height);
  std::vector<float> block(static_cast<size_t>(width) * height);
  std::vector<std::pair<int, int>> columns(width);
  const auto add_block = [&](int left, int top) {
    gdal::check(GDALReadBlock(band, left / width, top / height, block.data()), "the ruts",
                "cannot be read");
    for (int i = 0; i < width; ++i) {
      columns[i] = pixels_under(west + (left + i + 0.5) * size, size, grid.columns);
    }
    for (int j = 0; j < height; ++j) {
      const auto [first, end] = pixels_under(north + (top + j + 0.5) * size, size, grid.rows);
      const float* nodes = &block[static_cast<size_t>(j) * width];
      for (int y = first; y < end; ++y) {
        float* pixels = &out[grid.index(0, y)];
        for (int i = 0; i < width; ++i) {
          if (nodes[i] == 0) continue;
          for (int x = columns[i].first; x < columns[i].second; ++x) {
            pixels[x] = std::max(pixels[x], nodes[i]);
          }
        }
      }
    }
  };
  for (int top = 0; top < GDALGetRasterBandYSize(band); top += height) {
    for (int left = 0; left < GDALGetRasterBandXSize(band); left += width) {
      const int status = GDALGetDataCoverageStatus(band, left, top, 1, 1, 0, nullptr);
      if (status != GDAL_DATA_COVERAGE_STATUS_EMPTY) add_block(left, top);
    }
  }
}

}  // namespace

std::string rut_picture(const uf::Terrain& served, const RasterGrid& grid) {
  // In nodes. For a wider view, the box around all the ruts is most likely the smaller one.
  constexpr double kWidestWindow = 20000;
  std::vector<float> depths(grid.pixels());
  const uf_soil_info soil = served.soil_info();
  if (soil.tiles_resident + soil.tiles_stored == 0) return packed(depths);
  const Box view = bounds_of(grid).grown(soil.spacing);
  const std::array window{view.xmin, view.ymin, view.xmax, view.ymax};
  const bool is_narrow = std::max(view.width(), view.height()) < kWidestWindow * soil.spacing;
  const ScratchFolder folder;
  served.export_ruts(folder / "ruts.tif", is_narrow ? window.data() : nullptr);
  add_ruts(folder / "ruts.tif", grid, depths);
  return packed(depths);
}

}  // namespace underfoot::tool
