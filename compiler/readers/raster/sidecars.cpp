#include "compiler/readers/raster/sidecars.hpp"

#include <cpl_minixml.h>

#include "compiler/geo/archive.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostLines = 1000;

/// The rows that are not empty, of the first file that has one of the extensions.
std::vector<std::string> rows_beside(fs::path path, const std::vector<std::string>& extensions) {
  std::vector<std::string> rows;
  for (const std::string& extension : extensions) {
    if (!gdal::exists(path.replace_extension(extension))) continue;
    LineReader lines = gdal::lines_of(path, path);
    for (std::string line; rows.size() < kMostLines && lines.next(line);) {
      if (!trimmed(line).empty()) rows.emplace_back(trimmed(line));
    }
    break;
  }
  return rows;
}

void read_projection(const fs::path& raster, RasterFile& file) {
  const Crs::Handle srs(OSRNewSpatialReference(nullptr));
  const std::vector<std::string> rows = rows_beside(raster, {".prj", ".PRJ"});
  if (rows.empty()) return;
  std::string wkt;
  for (const std::string& row : rows) wkt += row;
  char* cursor = wkt.data();
  file.has_bad_prj = OSRImportFromWkt(srs.get(), &cursor) != OGRERR_NONE &&
                     OSRImportFromESRI(srs.get(), gdal::string_list(rows).data()) != OGRERR_NONE;
  if (!file.has_bad_prj) file.set_crs(srs.get());
}

/// ArcInfo's projection files give the unit of height in a row that GDAL passes over.
void read_z_units(const fs::path& raster, RasterFile& file) {
  std::error_code ignored;
  const fs::path beside = fs::is_directory(raster, ignored) ? raster / "prj"
                          : lower_case(raster.extension().string()) == ".adf"
                              ? raster.parent_path() / "prj"
                              : "";
  constexpr std::string_view kKey = "zunits";
  for (const std::string& row :
       beside.empty() ? rows_beside(raster, {".prj", ".PRJ"}) : rows_beside(beside, {".adf"})) {
    const std::string text = lower_case(row);
    if (!text.starts_with(kKey)) continue;
    const std::string_view unit = trimmed(std::string_view(text).substr(kKey.size()));
    // In these files "feet" means US survey feet, for heights as for x and y.
    if (unit != "no") file.unit = unit == "feet" ? "us-ft" : unit;
  }
}

/// Where gdal_edit.py and QGIS keep the CRS of a format that cannot hold one.
void read_auxiliary_crs(const std::string& name, RasterFile& file) {
  const std::string auxiliary = name + ".aux.xml";
  if (!gdal::exists(auxiliary)) return;
  const CPLXMLTreeCloser tree(CPLParseXMLFile(auxiliary.c_str()));
  const std::string text = CPLGetXMLValue(tree.get(), "=PAMDataset.SRS", "");
  const Crs::Handle srs(OSRNewSpatialReference(text.c_str()));
  if (!text.empty()) file.set_crs(srs.get());
}

}  // namespace

fs::path plain_name(std::string_view name) {
  constexpr std::string_view kPrefix = "/vsigzip/";
  if (name.starts_with(kPrefix)) name.remove_prefix(kPrefix.size());
  const fs::path path = name;
  return lower_case(path.extension().string()) == ".gz" ? fs::path(path).replace_extension() : path;
}

void read_sidecars(const std::string& name, RasterFile& file) {
  const fs::path raster = plain_name(name);
  if (file.crs.empty() && file.cells) read_auxiliary_crs(raster, file);
  if (file.crs.empty()) read_projection(raster, file);
  if (file.unit.empty()) read_z_units(raster, file);
}

}  // namespace underfoot
