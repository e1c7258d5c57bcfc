#include "compiler/readers/raster/raster_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "base/text/strings.hpp"
#include "compiler/geo/archive.hpp"
#include "compiler/geo/scratch_file.hpp"
#include "compiler/readers/raster/block_store.hpp"
#include "compiler/readers/raster/datum_shift.hpp"
#include "compiler/readers/raster/memory_watch.hpp"
#include "compiler/readers/raster/sidecars.hpp"
#include "compiler/readers/raster/text_grids.hpp"
#include "compiler/readers/raster/vrt_tiles.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

/// Tools write the extremes of a float with any number of digits.
constexpr double kHugeValue = 1e30;
constexpr int kGreyTolerance = 8;

bool is_grey(int red, int green, int blue) {
  return std::max({red, green, blue}) - std::min({red, green, blue}) <= kGreyTolerance;
}

std::optional<Affine> grid_of(GDALDatasetH dataset, const std::string& name) {
  std::array<double, 6> t{};
  if (GDALGetGeoTransform(dataset, t.data()) != CE_None ||
      t == std::array{0., 1., 0., 0., 0., 1.}) {
    if (GDALGetGCPCount(dataset) == 0) return std::nullopt;
    throw Error(name + ": is placed by control points; put it on a grid with gdalwarp");
  }
  // GDAL gives the outer corner, for point samples as well.
  Affine grid{{t[0], t[3]}, {t[1], t[4]}, {t[2], t[5]}};
  grid.origin = grid({0.5, 0.5});
  if (!std::isnormal(grid.determinant()) || !std::isfinite(grid.origin.x + grid.origin.y)) {
    throw Error(name + ": its pixels have no size or no place; correct it with gdal_edit.py");
  }
  return grid;
}

void describe_colours(GDALDatasetH dataset, GDALRasterBandH band, RasterFile& file) {
  const char* bits = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
  if (GDALDataTypeIsInteger(file.type) != 0) {
    const int all = GDALGetDataTypeSizeBits(file.type) - GDALDataTypeIsSigned(file.type);
    file.white = std::exp2(parse_number(bits != nullptr ? bits : "").value_or(all)) - 1;
  }
  if (GDALColorTableH palette = GDALGetRasterColorTable(band)) {
    file.has_palette = true;
    for (int i = 0; i < GDALGetColorEntryCount(palette); ++i) {
      const GDALColorEntry& colour = *GDALGetColorEntry(palette, i);
      file.in_colour = file.in_colour || !is_grey(colour.c1, colour.c2, colour.c3);
      file.greys.push_back(colour.c1);
      file.palette.push_back(colour.c4 == 0 ? kVoid
                                            : (colour.c1 * 256 + colour.c2) * 256 + colour.c3);
    }
    if (file.in_colour) file.greys.clear();
  } else if (file.bands >= 3 && file.type == GDT_Byte) {
    constexpr int kSide = 32;
    std::array<std::array<uint8_t, 3>, size_t{kSide} * kSide> pixels{};
    gdal::check(GDALDatasetRasterIO(dataset, GF_Read, 0, 0, file.columns, file.rows, pixels.data(),
                                    kSide, kSide, GDT_Byte, 3, nullptr, 3, 3 * kSide, 1),
                file.path, "is damaged");
    file.bands_differ = !std::all_of(pixels.begin(), pixels.end(),
                                     [](const auto& p) { return is_grey(p[0], p[1], p[2]); });
    file.in_colour = file.bands_differ && GDALGetRasterColorInterpretation(band) == GCI_RedBand;
  }
}

void read_band(const RasterFile& file, GDALRasterBandH band, const CellRect& window, void* out,
               GDALDataType type) {
  const int columns = window.x1 - window.x0, rows = window.y1 - window.y0, stride = file.stride;
  CPLErrorReset();
  // A VRT whose tile is missing may report that and still succeed.
  if (GDALRasterIO(band, GF_Read, window.x0 * stride, window.y0 * stride, columns * stride,
                   rows * stride, out, columns, rows, type, 0, 0) != CE_None ||
      CPLGetLastErrorType() >= CE_Failure) {
    gdal::fail(file.path, "its pixels cannot be read", "check that it is whole");
  }
}

void mark_voids(const RasterFile& file, std::vector<double>& values, std::set<double>& met) {
  for (const double marker : file.voids) std::replace(values.begin(), values.end(), marker, kVoid);
  double plain = kHugeValue;
  for (const double marker : file.likely_voids) plain = std::min(plain, std::abs(marker));
  const bool declared_huge = std::any_of(file.voids.begin(), file.voids.end(),
                                         [](double v) { return std::abs(v) >= kHugeValue; });
  for (double& value : values) {
    if (!(std::abs(value) >= plain)) continue;
    const bool huge = std::abs(value) >= kHugeValue;
    if (!huge && std::count(file.likely_voids.begin(), file.likely_voids.end(), value) == 0)
      continue;
    if (!(huge && declared_huge) && met.size() < file.likely_voids.size() + 2) met.insert(value);
    value = kVoid;
  }
}

void check_band(const RasterFile& file) {
  if (file.band <= file.bands) return;
  throw Error(fmt::format("{}: has no band {}; set band from 1 to {}", file.path.string(),
                          file.band, file.bands));
}

void describe_dataset(GDALDatasetH dataset, RasterFile& file) {
  const fs::path& path = file.path;
  file.columns = GDALGetRasterXSize(dataset);
  file.rows = GDALGetRasterYSize(dataset);
  file.bands = GDALGetRasterCount(dataset);
  if (file.bands == 0) {
    throw Error(path.string() +
                ": holds several rasters or none; take one out with gdal_translate");
  }
  check_band(file);
  file.set_crs(GDALGetSpatialRef(dataset));
  file.grid = grid_of(dataset, path);

  GDALRasterBandH band = GDALGetRasterBand(dataset, file.band);
  file.type = GDALGetRasterDataType(band);
  file.unit = unit_of(band);
  file.scale = GDALGetRasterScale(band, nullptr);
  file.offset = GDALGetRasterOffset(band, nullptr);
  int has_nodata = 0;
  const double nodata = GDALGetRasterNoDataValue(band, &has_nodata);
  if (has_nodata != 0) file.voids.push_back(file.stored(nodata));
  file.has_mask = (GDALGetMaskFlags(band) & (GMF_ALL_VALID | GMF_NODATA)) == 0;
  describe_colours(dataset, band, file);
  for (const char* key : {"LAYER_TYPE", "RepresentationType"}) {
    const char* kind = GDALGetMetadataItem(band, key, nullptr);
    file.is_thematic = file.is_thematic || (kind != nullptr && lower_case(kind) == "thematic");
  }

  GDALGetBlockSize(band, &file.block_columns, &file.block_rows);
  const std::string driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
  file.is_vrt = driver == "VRT";
  const bool packed = std::string_view(GDALGetDescription(dataset)).starts_with("/vsi");
  // GDAL shows a TIFF that is one compressed strip as single rows, which must be read in order.
  const bool maybe_one_strip = file.block_rows == 1 && file.type == GDT_Byte;
  constexpr std::array kSeekingDrivers{"GTiff", "HFA", "VRT", "EHdr", "ENVI", "SRTMHGT"};
  file.seekable = !packed && !maybe_one_strip && file.block_rows <= 1024 &&
                  std::ranges::count(kSeekingDrivers, driver) > 0;
  if (file.is_vrt) find_vrt_tiles(GDALGetDescription(dataset), file);
  if (driver == "AAIGrid") {
    check_raster_size({0, 0, file.columns, file.rows}, path);
    check_ascii_grid(GDALGetDescription(dataset), file);
  }
}

/// `values` has the first band, and gets the metres that the colours stand for.
void read_colours(const RasterFile& file, const ColourCode& code, GDALDatasetH dataset,
                  const CellRect& window, std::vector<double>& values) {
  if (file.has_palette) {
    const auto count = static_cast<double>(file.palette.size());
    for (double& v : values)
      v = v >= 0 && v < count ? code.metres(file.palette[static_cast<size_t>(v)]) : kVoid;
    return;
  }
  // A pixel is a void only if all three bands have their nodata.
  double nodata = GDALGetRasterNoDataValue(GDALGetRasterBand(dataset, 1), nullptr);
  std::vector<double> next(values.size());
  for (const int number : {2, 3}) {
    GDALRasterBandH band = GDALGetRasterBand(dataset, number);
    read_band(file, band, window, next.data(), GDT_Float64);
    for (size_t i = 0; i < values.size(); ++i) values[i] = values[i] * 256 + next[i];
    int has_nodata = 0;
    nodata = nodata * 256 + GDALGetRasterNoDataValue(band, &has_nodata);
    if (has_nodata == 0) nodata = kVoid;
    if (file.seekable) GDALFlushRasterCache(band);
  }
  for (double& v : values) v = v == nodata ? kVoid : code.metres(v);
}

void read_pixels(const RasterFile& file, GDALDatasetH dataset, const CellRect& window,
                 std::vector<double>& values) {
  values.resize(window.area());
  if (file.cells) {
    auto out = values.begin();
    for (size_t row = window.y0; row < static_cast<size_t>(window.y1); ++row) {
      out = std::copy_n(file.cells.get() + row * file.columns + window.x0, window.x1 - window.x0,
                        out);
    }
    return;
  }
  GDALRasterBandH band = GDALGetRasterBand(dataset, file.band);
  read_band(file, band, window, values.data(), GDT_Float64);
  if (file.code) read_colours(file, *file.code, dataset, window, values);
  if (file.has_mask) {
    std::vector<uint8_t> mask(values.size());
    read_band(file, GDALGetMaskBand(band), window, mask.data(), GDT_Byte);
    for (size_t i = 0; i < values.size(); ++i) {
      if (mask[i] == 0) values[i] = kVoid;
    }
  }
  if (file.seekable) GDALFlushRasterCache(band);
}

}  // namespace

std::string unit_of(GDALRasterBandH band) {
  std::string unit = GDALGetRasterUnitType(band);
  // Idrisi writes this word where there is no unit.
  if (!unit.empty() && unit != "unspecified") return unit;
  // Where tools that follow netCDF's conventions write it.
  const char* tag = GDALGetMetadataItem(band, "units", nullptr);
  return tag != nullptr ? tag : "";
}

void RasterFile::set_crs(OGRSpatialReferenceH srs) {
  crs = Crs(srs);
  vertical_unit = crs.vertical_unit();
  if (srs != nullptr && OSRIsLocal(srs) != 0) local_unit = OSRGetLinearUnits(srs, nullptr);
}

double RasterFile::stored(double value) const {
  const bool narrows = type == GDT_Float32 && std::abs(value) < kHugeValue;
  return narrows ? static_cast<float>(value) : value;
}

RasterFile describe_raster(const fs::path& path, int band) {
  if (is_las_name(path)) throw ScatteredPoints(path);
  RasterFile file;
  file.path = path;
  file.band = band;
  std::string name = gdal::unpacked_name(path);
  if (is_xyz_file(name)) {
    read_xyz(name, file);
    check_band(file);
  } else {
    watching_memory(path, [&] {
      const gdal::Dataset dataset = gdal::open(path, GDAL_OF_RASTER);
      describe_dataset(dataset.get(), file);
      name = GDALGetDescription(dataset.get());
    });
  }
  read_sidecars(name, file);
  return file;
}

std::shared_ptr<double> void_cells(const RasterFile& file) {
  const size_t count = static_cast<size_t>(file.columns) * file.rows,
               bytes = count * sizeof(double);
  auto cells = std::static_pointer_cast<double>(os::map_scratch_file(bytes));
  if (!cells) refuse_scratch_file(file.path, errno, bytes);
  std::fill_n(cells.get(), count, kVoid);
  return cells;
}

gdal::Dataset open_pixels(const RasterFile& file) {
  if (file.definition.empty()) return gdal::open(file.path, GDAL_OF_RASTER);
  const std::vector<std::string> options{"ROOT_PATH=" + file.definition_folder};
  gdal::Dataset dataset(GDALOpenEx(file.definition.c_str(), GDAL_OF_RASTER, nullptr,
                                   gdal::string_list(options).data(), nullptr));
  if (!dataset) gdal::fail(file.path, "cannot be read as a raster", "check its tiles");
  return dataset;
}

void read_raster(const RasterFile& file, GDALDatasetH dataset, const CellRect& window,
                 std::vector<double>& values, std::set<double>& met) {
  read_pixels(file, dataset, window, values);
  mark_voids(file, values, met);
  if (file.as_greys) {
    const auto count = static_cast<double>(file.greys.size());
    for (double& v : values) v = v >= 0 && v < count ? file.greys[static_cast<size_t>(v)] : kVoid;
  }
  if (file.scale != 1 || file.offset != 0) {
    for (double& value : values) value = value * file.scale + file.offset;
  }
  if (file.limits) {
    const auto [low, high] = *file.limits;
    for (double& value : values) value = value >= low && value <= high ? value : kVoid;
  }
  if (!file.shift) return;
  auto value = values.begin();
  for (int row = window.y0; row < window.y1; ++row) {
    for (int column = window.x0; column < window.x1; ++column)
      *value++ += file.shift->at(column, row);
  }
}

}  // namespace underfoot
