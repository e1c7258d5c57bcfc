// Rasters and scenes for the tests of input.
#pragma once

#include <gmock/gmock.h>

#include <array>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "compiler/geo/crs.hpp"
#include "compiler/geo/gdal.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/scene.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing {

/// A GeoTIFF to write. By default its pixels are 1 m, and the centre of the first is the origin.
struct TestRaster {
  int columns = 9, rows = 9;
  std::array<double, 6> transform{-0.5, 1, 0, -0.5, 0, 1};  ///< As GDAL's; all 0 for none.
  std::string crs{};
  GDALDataType type = GDT_Float64;
  std::optional<double> nodata{};
  std::vector<std::string> options{};
  std::function<void(GDALDatasetH, GDALRasterBandH)> adjust{};

  Point centre(double column, double row) const {
    if (transform == std::array<double, 6>{}) return {column, row};
    const auto& t = transform;
    return {t[0] + (column + 0.5) * t[1] + (row + 0.5) * t[2],
            t[3] + (column + 0.5) * t[4] + (row + 0.5) * t[5]};
  }

  /// `value` gets the centre of each pixel.
  void write(const std::filesystem::path& path,
             const std::function<double(double, double)>& value) const {
    gdal::Dataset dataset = gdal::create("GTiff", path, columns, rows, 1, type, options);
    GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
    std::array<double, 6> copy = transform;
    if (copy != std::array<double, 6>{}) GDALSetGeoTransform(dataset.get(), copy.data());
    if (!crs.empty()) {
      const Crs::Handle srs(OSRNewSpatialReference(nullptr));
      OSRSetFromUserInput(srs.get(), crs.c_str());
      GDALSetSpatialRef(dataset.get(), srs.get());
    }
    if (nodata) GDALSetRasterNoDataValue(band, *nodata);
    if (adjust) adjust(dataset.get(), band);
    std::vector<double> line(columns);
    for (int row = 0; row < rows; ++row) {
      for (int i = 0; i < columns; ++i) line[i] = value(centre(i, row).x, centre(i, row).y);
      gdal::check(GDALRasterIO(band, GF_Write, 0, row, columns, 1, line.data(), columns, 1,
                               GDT_Float64, 0, 0),
                  path, "cannot be written");
    }
    gdal::finish(std::move(dataset), path);
  }
};

/// Converts with GDAL alone, as an oracle.
class GdalTransform {
 public:
  GdalTransform(const std::string& from, const std::string& to)
      : transform_(OCTNewCoordinateTransformation(srs(from).get(), srs(to).get())) {}
  Point operator()(Point p) const {
    OCTTransform(transform_.get(), 1, &p.x, &p.y, nullptr);
    return p;
  }

 private:
  static Crs::Handle srs(const std::string& text) {
    Crs::Handle made(OSRNewSpatialReference(nullptr));
    OSRSetFromUserInput(made.get(), text.c_str());
    OSRSetAxisMappingStrategy(made.get(), OAMS_TRADITIONAL_GIS_ORDER);
    return made;
  }
  gdal::Handle<OCTDestroyCoordinateTransformation> transform_;
};

/// Opens layouts in a scratch folder, and keeps what was said.
class InputTest : public ::testing::Test, public Reporter {
 protected:
  void note(const std::string& message) override { keep(notes, message); }
  void warn(const std::string& message) override { keep(warnings, message); }

  void open(const std::string& layout) {
    notes.clear();
    warnings.clear();
    scene = {};
    scene = open_scene(parse_layout(layout, folder / "site.toml"), *this);
  }
  /// A layout of one source, with `keys` after its path.
  void open_source(const std::string& path, const std::string& keys = "") {
    open("[[source]]\npath = '" + path + "'\n" + keys);
  }
  std::string refusal(const std::string& path, const std::string& keys = "") {
    return error_of([&] { open_source(path, keys); });
  }

  /// The top surface. Its height is NaN if there is none.
  Surface at(Point p) const {
    Columns columns;
    scene.surfaces->sample({&p, 1}, columns);
    return columns[0].empty() ? Surface{.z = NAN} : columns[0].back();
  }
  double z(double x, double y) const { return at({x, y}).z; }
  bool outside(double x, double y) const { return std::isnan(z(x, y)); }

  ScratchDir folder;
  Scene scene;
  std::vector<std::string> notes, warnings;

 private:
  void keep(std::vector<std::string>& list, const std::string& message) {
    const std::lock_guard lock(mutex_);
    list.push_back(message);
  }
  std::mutex mutex_;
};

}  // namespace underfoot::testing
