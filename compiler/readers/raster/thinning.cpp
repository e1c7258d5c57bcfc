#include "compiler/readers/raster/thinning.hpp"

#include <algorithm>
#include <chrono>
#include <climits>

namespace underfoot {
namespace {

constexpr double kFewPixels = 1 << 24;
constexpr double kMostThinnedPixels = 1 << 20;
constexpr int kLeastThinnedSide = 4;

struct Cost {
  double block_seconds = INFINITY;
  bool has_overviews = false;
};

/// Raw and chunked formats can be read in part too.
bool can_skip_pixels(const RasterFile& file) {
  if (file.seekable) return true;
  GDALDriverH driver = GDALIdentifyDriver(std::filesystem::absolute(file.path).c_str(), nullptr);
  const std::string name = driver != nullptr ? GDALGetDriverShortName(driver) : "";
  return name == "EHdr" || name == "ENVI" || name == "SRTMHGT" || name == "netCDF" ||
         name == "JP2OpenJPEG" || name == "GPKG";
}

Cost measure(const RasterFile& file) {
  using Clock = std::chrono::steady_clock;
  constexpr int kTrials = 5;
  const gdal::Dataset dataset = gdal::open(file.path, GDAL_OF_RASTER);
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), file.band);
  std::vector<double> seconds;
  for (int64_t k = 1; k <= kTrials; ++k) {
    const Clock::time_point start = Clock::now();
    double value = 0;
    gdal::check(GDALRasterIO(band, GF_Read, k * file.columns / (kTrials + 1),
                             k * file.rows / (kTrials + 1), 1, 1, &value, 1, 1, GDT_Float64, 0, 0),
                file.path, "its pixels cannot be read");
    seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::sort(seconds.begin(), seconds.end());
  return {seconds[kTrials / 2], GDALGetOverviewCount(band) > 0};
}

/// A block is decoded whole, however few of its pixels are wanted.
double blocks_read(const std::vector<RasterFile>& files, int stride) {
  double blocks = 0;
  for (const RasterFile& file : files) {
    blocks += std::ceil(1.0 * file.columns / std::max(stride, file.block_columns)) *
              std::ceil(1.0 * file.rows / std::max(stride, file.block_rows));
  }
  return blocks;
}

void thin(RasterFile& file, int stride) {
  const Affine full = file.grid.value_or(Affine{});
  const int middle = stride / 2;
  file.grid = {full({1.0 * middle, 1.0 * middle}),
               {full.along_u.x * stride, full.along_u.y * stride},
               {full.along_v.x * stride, full.along_v.y * stride}};
  file.stride = stride;
  // Only the file itself has its overviews.
  file.definition.clear();
  file.tiles.clear();
  file.columns /= stride;
  file.rows /= stride;
  file.block_columns = std::max(1, file.block_columns / stride);
  file.block_rows = std::max(1, file.block_rows / stride);
}

}  // namespace

bool thin_to_fit(std::vector<RasterFile>& files, double seconds) {
  double pixels = 0;
  int shortest_side = INT_MAX;
  for (const RasterFile& file : files) {
    if (!can_skip_pixels(file)) return false;
    pixels += 1.0 * file.columns * file.rows;
    shortest_side = std::min({shortest_side, file.columns, file.rows});
  }
  const int widest = shortest_side / kLeastThinnedSide;
  int stride = static_cast<int>(std::ceil(std::sqrt(pixels / kMostThinnedPixels)));
  if (pixels <= kFewPixels || stride > widest) return false;

  const Cost cost = measure(files.front());
  while (!cost.has_overviews && stride < widest &&
         blocks_read(files, stride) * cost.block_seconds > seconds) {
    stride = std::min(widest, stride + 1 + stride / 8);
  }
  for (RasterFile& file : files) thin(file, stride);
  return true;
}

}  // namespace underfoot
