#include "cli/tools/paths/line_file.hpp"

#include <cpl_conv.h>
#include <cpl_vsi.h>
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

/// JavaScript writes NaN as null, and GDAL drops the whole geometry for it in silence.
void refuse_null_coordinates(std::string_view text, const std::string& name) {
  constexpr std::string_view kKey = "\"coordinates\"";
  for (size_t at = 0; (at = text.find(kKey, at)) != std::string_view::npos;) {
    at += kKey.size();
    const std::string_view value = text.substr(at, text.find_first_of("\"}", at) - at);
    const size_t null = value.find("null", value.find('['));
    if (null == std::string_view::npos) continue;
    const std::string_view before = text.substr(0, at + null);
    throw Error(fmt::format("{}:{}: a coordinate is null; give it a number, or remove it", name,
                            std::ranges::count(before, '\n') + 1));
  }
}

/// For a text that GDAL could not open, which should begin with `opening`.
std::string way_out(std::string_view text, char opening) {
  if (text.empty()) return "it is empty, so export it again";
  if (trimmed(text).starts_with(opening))
    return "check that it is whole, and that ogrinfo opens it";
  return fmt::format("it should begin with {}, so remove what stands before that", opening);
}

/// GDAL's readers of these two formats know only UTF-8, so they get the decoded text.
class DecodedFile {
 public:
  DecodedFile(const std::filesystem::path& path, PointFormat format)
      : text_(read_text_file(path, kMaxTextBytes)),
        name_(fmt::format("/vsimem/underfoot-path-{}", static_cast<void*>(this))) {
    const bool is_gpx = format == PointFormat::gpx;
    const std::array<const char*, 2> driver{is_gpx ? "GPX" : "GeoJSON"};
    const std::array<const char*, 2> options{kKeepFeatureText};
    if (!is_gpx) refuse_null_coordinates(text_, path);
    text_.erase(0, text_.find_first_not_of(" \t\n"));
    // The declaration would name the encoding that the text no longer has.
    if (const size_t end = text_.find("?>");
        text_.starts_with("<?xml") && end != std::string::npos) {
      text_.erase(0, end + 2);
    }
    gdal::start();
    VSIFCloseL(VSIFileFromMemBuffer(name_.c_str(), reinterpret_cast<GByte*>(text_.data()),
                                    text_.size(), FALSE));
    CPLErrorReset();
    CPLSetThreadLocalConfigOption("GPX_ELE_AS_25D", "YES");
    dataset_.reset(
        GDALOpenEx(name_.c_str(), GDAL_OF_VECTOR, driver.data(), options.data(), nullptr));
    CPLSetThreadLocalConfigOption("GPX_ELE_AS_25D", nullptr);
    if (dataset_) return;
    VSIUnlink(name_.c_str());
    gdal::fail(path.string(), std::string("cannot be read as ") + driver[0],
               way_out(text_, is_gpx ? '<' : '{'));
  }
  DecodedFile(const DecodedFile&) = delete;
  DecodedFile& operator=(const DecodedFile&) = delete;
  ~DecodedFile() {
    dataset_.reset();
    VSIUnlink(name_.c_str());
  }

  GDALDatasetH dataset() const { return dataset_.get(); }

 private:
  std::string text_, name_;
  gdal::Dataset dataset_;
};

class LineCollector {
 public:
  LineCollector(std::string file, bool is_gpx) : file_(std::move(file)), is_gpx_(is_gpx) {}

  void add_layer(OGRLayerH layer) {
    // These repeat the tracks and routes.
    if (is_gpx_ && std::string_view(OGR_L_GetName(layer)).ends_with("_points")) return;
    crs_ = Crs(OGR_L_GetSpatialRef(layer));
    const size_t points_before = loose_.points.size();
    const Shapeless shapeless =
        read_features(layer, file_, [&](OGRFeatureH feature, OGRGeometryH geometry) {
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
      // Answers would no longer be in step with the features.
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
    collector.add_layer(GDALDatasetGetLayer(dataset, i));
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
    // Byte order marks and UTF-16's zeros are passed over with the blanks.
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
  return lines_of(DecodedFile(path, format).dataset(), format, path.string());
}

}  // namespace underfoot
