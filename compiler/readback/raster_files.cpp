#include "compiler/readback/raster_files.hpp"

#include <cpl_conv.h>
#include <ogr_srs_api.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "compiler/geo/gdal.hpp"

namespace underfoot {
namespace {

constexpr int kTile = 256;
constexpr int kTilesAtOnce = 64;

/// Lets GDAL write a ReplacingFile, with no file beside it and the user's name for it in messages.
template <class Write>
void write_through_gdal(const ReplacingFile& file, const std::filesystem::path& path,
                        Write&& write) {
  gdal::start();
  const std::string scratch = file.path_while_open().string();
  const CPLConfigOptionSetter no_sidecar("GDAL_PAM_ENABLED", "NO", false);
  try {
    write(scratch);
  } catch (const Error& error) {
    std::string message = error.what();
    if (message.starts_with(scratch)) message.replace(0, scratch.size(), path.string());
    throw Error(error.fault(), message);
  }
}

void georeference(GDALDatasetH dataset, const RasterGrid& grid, const std::string& crs,
                  const std::string& name) {
  const double dx = grid.spacing, dy = grid.row_spacing();
  std::array transform{grid.north_west.x - dx / 2, dx, 0.0, grid.north_west.y + dy / 2, 0.0, -dy};
  gdal::check(GDALSetGeoTransform(dataset, transform.data()), name, "cannot be georeferenced");
  if (crs.empty()) return;
  const gdal::Handle<OSRRelease> reference(OSRNewSpatialReference(nullptr));
  // A database holds an EPSG code or WKT. Other text could make GDAL open a file.
  const bool readable = crs.starts_with("EPSG:") || crs.find('[') != std::string::npos;
  if (!readable || OSRSetFromUserInput(reference.get(), crs.c_str()) != OGRERR_NONE) {
    gdal::fail(name, "the terrain's CRS is not understood", "compile it again with another `crs`");
  }
  gdal::check(GDALSetSpatialRef(dataset, reference.get()), name, "cannot be georeferenced");
}

void fill_tile(const WindowFiller& fill, const RasterGrid& grid, int across, int down,
               std::vector<float>& tile) {
  const RasterGrid window = grid.window(across * kTile, down * kTile, kTile, kTile);
  std::vector<float> values(window.pixels());
  fill(across * kTile, down * kTile, window, values);
  tile.assign(size_t{kTile} * kTile, kNoData);
  for (int row = 0; row < window.rows; ++row) {
    for (int column = 0; column < window.columns; ++column) {
      const float value = values[window.index(column, row)];
      if (!std::isnan(value)) tile[row * kTile + column] = value;
    }
  }
}

void write_band(GDALRasterBandH band, const WindowFiller& fill, const RasterGrid& grid,
                const std::string& name, Reporter& reporter) {
  const int across = (grid.columns + kTile - 1) / kTile;
  const int count = across * ((grid.rows + kTile - 1) / kTile);
  std::vector<std::vector<float>> tiles(kTilesAtOnce);
  for (int first = 0; first < count; first += kTilesAtOnce) {
    const int end = std::min(first + kTilesAtOnce, count);
    tbb::parallel_for(first, end, [&](int k) {
      fill_tile(fill, grid, k % across, k / across, tiles[k - first]);
    });
    for (int k = first; k < end; ++k) {
      gdal::check(GDALWriteBlock(band, k % across, k / across, tiles[k - first].data()), name,
                  "cannot be written");
    }
    reporter.progress("writing", end, count);
  }
}

}  // namespace

void write_geotiff(const std::filesystem::path& path, const RasterGrid& grid,
                   const std::string& crs, const std::vector<RasterBand>& bands, Reporter& reporter,
                   BandValues values) {
  const bool is_smooth = values == BandValues::smooth;
  ReplacingFile file(path);
  write_through_gdal(file, path, [&](const std::string& name) {
    gdal::Dataset dataset = gdal::create(
        "GTiff", name, grid.columns, grid.rows, static_cast<int>(bands.size()), GDT_Float32,
        {"TILED=YES", "COMPRESS=DEFLATE", is_smooth ? "PREDICTOR=3" : "PREDICTOR=1",
         is_smooth ? "ZLEVEL=3" : "ZLEVEL=1", is_smooth ? "NUM_THREADS=1" : "NUM_THREADS=ALL_CPUS",
         "INTERLEAVE=BAND", "BIGTIFF=IF_SAFER"});
    georeference(dataset.get(), grid, crs, name);
    const auto band = [&](size_t k) {
      return GDALGetRasterBand(dataset.get(), static_cast<int>(k) + 1);
    };
    for (size_t k = 0; k < bands.size(); ++k) {
      GDALSetDescription(band(k), bands[k].name.c_str());
      GDALSetRasterNoDataValue(band(k), kNoData);
      GDALSetRasterUnitType(band(k), bands[k].unit.c_str());
      for (const auto& [key, text] : bands[k].tags) {
        GDALSetMetadataItem(band(k), key.c_str(), text.c_str(), nullptr);
      }
    }
    for (size_t k = 0; k < bands.size(); ++k) {
      write_band(band(k), bands[k].fill, grid, name, reporter);
    }
    gdal::finish(std::move(dataset), name);
  });
  file.commit();
}

void write_png(const std::filesystem::path& path, const Image& image) {
  constexpr int kBands = sizeof(Colour);
  ReplacingFile file(path);
  write_through_gdal(file, path, [&](const std::string& name) {
    const gdal::Dataset memory =
        gdal::create("MEM", "", image.width, image.height, kBands, GDT_Byte);
    gdal::check(GDALDatasetRasterIO(memory.get(), GF_Write, 0, 0, image.width, image.height,
                                    const_cast<Colour*>(image.pixels.data()), image.width,
                                    image.height, GDT_Byte, kBands, nullptr, kBands, 0, 1),
                name, "cannot be written");
    gdal::write_copy("PNG", name, memory.get());
  });
  file.commit();
}

void write_grey_png(const ReplacingFile& file, const std::filesystem::path& path, int columns,
                    int rows, std::span<const uint16_t> pixels) {
  write_through_gdal(file, path, [&](const std::string& name) {
    const gdal::Dataset memory = gdal::create("MEM", "", columns, rows, 1, GDT_UInt16);
    gdal::check(GDALRasterIO(GDALGetRasterBand(memory.get(), 1), GF_Write, 0, 0, columns, rows,
                             const_cast<uint16_t*>(pixels.data()), columns, rows, GDT_UInt16, 0, 0),
                name, "cannot be written");
    gdal::write_copy("PNG", name, memory.get(), {"ZLEVEL=3"});
  });
}

std::string format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".tiff" ? ".tif" : extension;
}

}  // namespace underfoot
