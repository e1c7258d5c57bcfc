#include "compiler/readers/raster/vrt_unit.hpp"

#include <cpl_string.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "compiler/geo/archive.hpp"

namespace underfoot {
namespace {

/// What lies under a VRT, through any VRTs between.
struct TileUnits {
  std::set<std::string> seen;
  std::map<std::string, std::string> file_by_unit;
  bool changes_values = false;

  void add_files_of(GDALDatasetH vrt, const RasterFile& top) {
    seen.insert(GDALGetDescription(vrt));
    char** text = GDALGetMetadata(vrt, "xml:VRT");
    const std::string_view xml = text != nullptr && *text != nullptr ? *text : "";
    for (const char* tag : {"<ScaleRatio", "<LUT", "<Exponent", "<PixelFunctionType"}) {
      changes_values |= xml.find(tag) != std::string_view::npos;
    }
    const CPLStringList names(GDALGetFileList(vrt));
    for (int i = 0; i < names.size(); ++i) {
      if (!gdal::is_sidecar(names[i]) && seen.insert(names[i]).second) add(names[i], top);
    }
  }

  /// A file that cannot be opened is reported when its pixels are read.
  void add(const char* name, const RasterFile& top) {
    const gdal::Dataset file(GDALOpenEx(name, GDAL_OF_RASTER, nullptr, nullptr, nullptr));
    const int bands = file ? GDALGetRasterCount(file.get()) : 0;
    if (bands == 0) return;
    GDALRasterBandH band = GDALGetRasterBand(file.get(), std::min(top.band, bands));
    const std::string unit = unit_of(band);
    const std::string_view driver = GDALGetDriverShortName(GDALGetDatasetDriver(file.get()));
    if (unit.empty() && driver == "VRT") return add_files_of(file.get(), top);
    changes_values |= GDALGetRasterScale(band, nullptr) != top.scale;
    file_by_unit.emplace(unit, name);
  }
};

}  // namespace

double unit_of_vrt(const RasterFile& vrt,
                   const std::function<double(const std::string&)>& metres_in) {
  TileUnits survey;
  survey.add_files_of(gdal::open(vrt.path, GDAL_OF_RASTER).get(), vrt);
  std::set<double> units;
  for (const auto& [unit, name] : survey.file_by_unit) units.insert(metres_in(unit));
  if (units.size() == 1 && !survey.changes_values) return *units.begin();
  for (const auto& [unit, name] : survey.file_by_unit) {
    if (metres_in(unit) == 0 || metres_in(unit) == 1) continue;
    throw Error(fmt::format("{}: states no unit, while {} in it has heights in \"{}\" and {}",
                            vrt.path.string(), name, unit,
                            units.size() == 1
                                ? "the VRT changes their values; set z_units (--z-units)"
                                : "other files do not; name the tiles by a pattern instead, or set "
                                  "z_units (--z-units) for all"));
  }
  return 0;
}

}  // namespace underfoot
