#include "compiler/sources/raster/raster_file.hpp"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <array>

#include "format/error.hpp"
#include "format/text/text_file.hpp"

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
    }
    if (file.in_colour) file.greys.clear();
  } else if (file.bands >= 3 && file.type == GDT_Byte &&
             GDALGetRasterColorInterpretation(band) == GCI_RedBand) {
    constexpr int kSide = 32;
    std::array<std::array<uint8_t, 3>, size_t{kSide} * kSide> pixels{};
    gdal::check(GDALDatasetRasterIO(dataset, GF_Read, 0, 0, file.columns, file.rows, pixels.data(),
                                    kSide, kSide, GDT_Byte, 3, nullptr, 3, 3 * kSide, 1),
                file.path, "is damaged");
    file.in_colour = !std::all_of(pixels.begin(), pixels.end(),
                                  [](const auto& p) { return is_grey(p[0], p[1], p[2]); });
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

}  // namespace

double RasterFile::stored(double value) const {
  const bool narrows = type == GDT_Float32 && std::abs(value) < kHugeValue;
  return narrows ? static_cast<float>(value) : value;
}

std::vector<fs::path> expand_tiles(const fs::path& pattern) {
  std::error_code ignored;
  if (fs::exists(pattern, ignored)) return {pattern};
  // A folder that exists means itself, whatever is in its name.
  std::string escaped;
  fs::path so_far;
  bool has_wildcard = false;
  for (const fs::path& part : pattern) {
    so_far /= part;
    const bool literal = fs::exists(so_far, ignored);
    if (!escaped.empty() && !escaped.ends_with('/')) escaped += '/';
    for (const char c : part.string()) {
      const bool special = c == '*' || c == '?' || c == '[';
      if (literal && (special || c == '\\')) escaped += '\\';
      has_wildcard = has_wildcard || (special && !literal);
      escaped += c;
    }
  }
  if (!has_wildcard) return {pattern};
  glob_t found{};
  ::glob(escaped.c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  std::erase_if(paths, [](const fs::path& path) {
    constexpr std::array kSidecars{".xml", ".ovr", ".aux", ".rrd", ".msk",
                                   ".prj", ".tfw", ".pgw", ".wld", ".hdr"};
    return std::count(kSidecars.begin(), kSidecars.end(), lower_case(path.extension().string())) >
           0;
  });
  if (paths.empty()) {
    throw Error(Fault::io, pattern.string() + ": matches no file; check the pattern");
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

RasterFile describe_raster(const fs::path& path, int band_number) {
  const gdal::Dataset owner = gdal::open(path, GDAL_OF_RASTER);
  GDALDatasetH dataset = owner.get();
  RasterFile file;
  file.path = path;
  file.columns = GDALGetRasterXSize(dataset);
  file.rows = GDALGetRasterYSize(dataset);
  file.bands = GDALGetRasterCount(dataset);
  file.band = band_number;
  if (file.bands == 0) {
    throw Error(path.string() +
                ": holds several rasters or none; take one out with gdal_translate");
  }
  if (band_number > file.bands) {
    throw Error(fmt::format("{}: has no band {}; set band from 1 to {}", path.string(), band_number,
                            file.bands));
  }
  file.crs = Crs(GDALGetSpatialRef(dataset));
  file.grid = grid_of(dataset, path);

  GDALRasterBandH band = GDALGetRasterBand(dataset, band_number);
  file.type = GDALGetRasterDataType(band);
  file.unit = GDALGetRasterUnitType(band);
  file.scale = GDALGetRasterScale(band, nullptr);
  file.offset = GDALGetRasterOffset(band, nullptr);
  int has_nodata = 0;
  const double nodata = GDALGetRasterNoDataValue(band, &has_nodata);
  if (has_nodata != 0) file.voids.push_back(file.stored(nodata));
  file.has_mask = (GDALGetMaskFlags(band) & (GMF_ALL_VALID | GMF_NODATA)) == 0;
  describe_colours(dataset, band, file);

  GDALGetBlockSize(band, &file.block_columns, &file.block_rows);
  const std::string driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
  const bool packed = std::string_view(GDALGetDescription(dataset)).starts_with("/vsi");
  // GDAL shows a TIFF that is one compressed strip as single rows, which must be read in order.
  const bool maybe_one_strip = file.block_rows == 1 && file.type == GDT_Byte;
  file.seekable = !packed && !maybe_one_strip && file.block_rows <= 1024 &&
                  (driver == "GTiff" || driver == "HFA" || driver == "VRT");
  return file;
}

void read_raster(const RasterFile& file, GDALDatasetH dataset, const CellRect& window,
                 std::vector<double>& values, std::set<double>& met) {
  GDALRasterBandH band = GDALGetRasterBand(dataset, file.band);
  values.resize(window.area());
  read_band(file, band, window, values.data(), GDT_Float64);
  if (file.has_mask) {
    std::vector<uint8_t> mask(values.size());
    read_band(file, GDALGetMaskBand(band), window, mask.data(), GDT_Byte);
    for (size_t i = 0; i < values.size(); ++i) {
      if (mask[i] == 0) values[i] = kVoid;
    }
  }
  if (file.seekable) GDALFlushRasterCache(band);
  mark_voids(file, values, met);
  if (file.as_greys) {
    const auto count = static_cast<double>(file.greys.size());
    for (double& v : values) v = v >= 0 && v < count ? file.greys[static_cast<size_t>(v)] : kVoid;
  }
  if (file.scale != 1 || file.offset != 0) {
    for (double& value : values) value = value * file.scale + file.offset;
  }
}

}  // namespace underfoot
