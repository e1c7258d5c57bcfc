#include "cli/tools/paths/line_file.hpp"

#include <cpl_conv.h>
#include <fmt/core.h>
#include <ogr_api.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/error.hpp"
#include "compiler/geo/features.hpp"

namespace underfoot {
namespace {

constexpr size_t kMaxTextBytes = size_t{256} << 20;

/// The driver is named, since the file's extension may be any.
gdal::Dataset open_gpx_or_geojson(const std::filesystem::path& path, bool is_gpx) {
  std::error_code fault;
  if (std::filesystem::file_size(path, fault) > kMaxTextBytes) {
    throw Error(fault ? Fault::io : Fault::limit,
                fmt::format("{}: {}; check the path", path.string(),
                            fault ? fault.message()
                                  : "is larger than the limit of " + size_text(kMaxTextBytes)));
  }
  const std::array<const char*, 2> driver{is_gpx ? "GPX" : "GeoJSON"};
  const std::array<const char*, 2> options{kKeepFeatureText};
  gdal::start();
  CPLErrorReset();
  const CPLConfigOptionSetter with_heights("GPX_ELE_AS_25D", "YES", false);
  gdal::Dataset dataset(GDALOpenEx(std::filesystem::absolute(path).c_str(), GDAL_OF_VECTOR,
                                   driver.data(), options.data(), nullptr));
  if (dataset) return dataset;
  gdal::fail(
      path.string(), std::string("cannot be read as ") + driver[0],
      fmt::format("it should begin with {}, be whole, and be saved as UTF-8", is_gpx ? '<' : '{'));
}

class LineCollector {
 public:
  LineCollector(std::string file, bool is_gpx) : file_(std::move(file)), is_gpx_(is_gpx) {}

  void add_layer(GDALDatasetH dataset, OGRLayerH layer) {
    // These repeat the tracks and routes.
    if (is_gpx_ && std::string_view(OGR_L_GetName(layer)).ends_with("_points")) return;
    crs_ = Crs(OGR_L_GetSpatialRef(layer));
    const size_t points_before = loose_.points.size();
    const Shapeless shapeless =
        read_features(dataset, layer, file_, [&](OGRFeatureH feature, OGRGeometryH geometry) {
          const int field = OGR_F_GetFieldIndex(feature, "name");
          name_ = field < 0 ? "" : OGR_F_GetFieldAsString(feature, field);
          first_of_feature_ = lines_.size();
          add(geometry);
        });
    if (loose_.points.size() > points_before && shapeless.count > 0)
      missing_point_ = shapeless.first;
  }

  std::vector<NamedLine> take() {
    if (lines_.empty() && missing_point_ > 0) {
      // Leaving it out would put every later answer against the wrong feature.
      throw Error(fmt::format("{}: feature {} has no point; give it one, or remove it", file_,
                              missing_point_));
    }
    if (lines_.empty() && !loose_.points.empty()) lines_.push_back(std::move(loose_));
    return std::move(lines_);
  }

 private:
  void add(OGRGeometryH geometry) {
    const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
    if (OGR_G_IsEmpty(geometry) != 0) return;
    if (type == wkbPoint) {
      loose_.crs = crs_;
      return append(geometry, loose_);
    }
    if (type == wkbLineString) return append(geometry, line_for(geometry));
    if (OGR_GT_IsNonLinear(type) != 0) {
      const gdal::Handle<OGR_G_DestroyGeometry> linear(
          OGR_G_GetLinearGeometry(geometry, 0, nullptr));
      return add(linear.get());
    }
    const int parts = type == wkbPolygon ? 1 : OGR_G_GetGeometryCount(geometry);
    for (int part = 0; part < parts; ++part) add(OGR_G_GetGeometryRef(geometry, part));
  }

  /// A GPX track's segments follow one another. Another feature's parts do so only if they meet.
  NamedLine& line_for(OGRGeometryH part) {
    if (lines_.size() > first_of_feature_) {
      const PointRow& end = lines_.back().points.back();
      if (is_gpx_ || (end.x == OGR_G_GetX(part, 0) && end.y == OGR_G_GetY(part, 0))) {
        return lines_.back();
      }
    }
    return lines_.emplace_back(NamedLine{name_, {}, crs_});
  }

  void append(OGRGeometryH geometry, NamedLine& line) const {
    for (int i = 0; i < OGR_G_GetPointCount(geometry); ++i) {
      PointRow& point = line.points.emplace_back();
      double z = 0;
      OGR_G_GetPoint(geometry, i, &point.x, &point.y, &z);
      // GDAL gives 0 for a GPX point with no elevation.
      if (OGR_G_Is3D(geometry) != 0 && (z != 0 || !is_gpx_)) point.z = z;
    }
  }

  std::string file_;
  bool is_gpx_;
  std::vector<NamedLine> lines_;
  NamedLine loose_;
  Crs crs_;
  std::string name_;
  size_t first_of_feature_ = 0, missing_point_ = 0;
};

std::vector<NamedLine> lines_of(GDALDatasetH dataset, PointFormat format, const std::string& name) {
  LineCollector collector(name, format == PointFormat::gpx);
  for (int i = 0; i < GDALDatasetGetLayerCount(dataset); ++i) {
    collector.add_layer(dataset, GDALDatasetGetLayer(dataset, i));
  }
  return collector.take();
}

}  // namespace

PointFormat point_format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  for (const char* known : {".gpkg", ".shp", ".kml", ".kmz", ".gml", ".fgb", ".zip"}) {
    if (extension == known) return PointFormat::other_vector;
  }
  if (std::error_code ignored; path != "-" && std::filesystem::is_regular_file(path, ignored)) {
    std::string start(1024, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    // Only printable ASCII counts, so blanks and a byte order mark are passed over.
    std::erase_if(start, [](char c) { return c <= ' ' || c > '~'; });
    if (start.starts_with("{\"")) return PointFormat::geojson;
    if (start.starts_with("<?xml") || start.starts_with("<gpx")) return PointFormat::gpx;
  }
  if (extension == ".geojson" || extension == ".json") return PointFormat::geojson;
  return extension == ".gpx" ? PointFormat::gpx : PointFormat::text;
}

std::vector<NamedLine> read_lines(const std::filesystem::path& path, PointFormat format) {
  if (format == PointFormat::other_vector) {
    return lines_of(gdal::open(path, GDAL_OF_VECTOR).get(), format, path.string());
  }
  return lines_of(open_gpx_or_geojson(path, format == PointFormat::gpx).get(), format,
                  path.string());
}

}  // namespace underfoot
