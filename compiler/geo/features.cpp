#include "compiler/geo/features.hpp"

#include <cpl_json.h>
#include <fmt/core.h>
#include <ogr_geometry.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/error.hpp"
#include "compiler/geo/gdal.hpp"

namespace underfoot {
namespace {

/// In a GeoJSON geometry, or in an array of its coordinates.
size_t points_in(const CPLJSONObject& value) {
  if (value.GetType() == CPLJSONObject::Type::Object) {
    return points_in(value.GetObj("coordinates")) + points_in(value.GetObj("geometries"));
  }
  if (value.GetType() != CPLJSONObject::Type::Array) return 0;
  size_t count = 0, scalars = 0;
  for (const CPLJSONObject& element : value.ToArray()) {
    const CPLJSONObject::Type type = element.GetType();
    scalars += type != CPLJSONObject::Type::Array && type != CPLJSONObject::Type::Object;
    count += points_in(element);
  }
  // Scalars alone are one position. Among arrays, each stands where a point or a part should be.
  return count == 0 ? std::min<size_t>(scalars, 1) : count + scalars;
}

/// As the file has them; 0 unless it is GeoJSON.
size_t points_written(GDALDatasetH dataset, OGRFeatureH feature) {
  if (std::string_view(GDALGetDriverShortName(GDALGetDatasetDriver(dataset))) != "GeoJSON")
    return 0;
  CPLJSONDocument document;
  const CPLErrorStateBackuper earlier_error;
  if (const char* text = OGR_F_GetNativeData(feature)) {
    return document.LoadMemory(std::string(text)) ? points_in(document.GetRoot().GetObj("geometry"))
                                                  : 0;
  }
  // GDAL keeps no text for a file that is one bare geometry.
  GByte* bytes = nullptr;
  const char* name = GDALGetDescription(dataset);
  if (VSIIngestFile(nullptr, name, &bytes, nullptr, -1) == 0) gdal::fail(name, "cannot be read");
  const gdal::Handle<VSIFree> owner(bytes);
  const char* text = std::strchr(reinterpret_cast<char*>(bytes), '{');
  return text != nullptr && document.LoadMemory(std::string(text)) ? points_in(document.GetRoot())
                                                                   : 0;
}

size_t points_read(OGRGeometryH geometry) {
  struct Counter final : OGRDefaultConstGeometryVisitor {
    using OGRDefaultConstGeometryVisitor::visit;
    void visit(const OGRPoint* point) override {
      count += std::isfinite(point->getX() + point->getY());
    }
    size_t count = 0;
  } counter;
  if (geometry != nullptr) OGRGeometry::FromHandle(geometry)->accept(&counter);
  return counter.count;
}

}  // namespace

Shapeless read_features(GDALDatasetH dataset, OGRLayerH layer, const std::string& name,
                        const std::function<void(OGRFeatureH, OGRGeometryH)>& visit) {
  Shapeless shapeless;
  OGR_L_ResetReading(layer);
  for (size_t place = 1;; ++place) {
    // `visit` may have left an error, for a point that it could not convert. That is not damage.
    CPLErrorReset();
    const gdal::Handle<OGR_F_Destroy> feature(OGR_L_GetNextFeature(layer));
    // A file that is cut short gives its first features, and only then fails.
    if (CPLGetLastErrorType() >= CE_Failure) {
      gdal::fail(name, "cannot be read", "check that it is whole, and that ogrinfo opens it");
    }
    if (!feature) return shapeless;
    OGRGeometryH geometry = OGR_F_GetGeometryRef(feature.get());
    const size_t written = points_written(dataset, feature.get());
    if (written > 0 && points_read(geometry) < written) {
      throw Error(
          fmt::format("{}: the geometry of feature {} cannot be read whole; check its type, the "
                      "depth of its brackets, and that each coordinate is a number",
                      name, place));
    }
    if (geometry != nullptr && OGR_G_IsEmpty(geometry) == 0) {
      visit(feature.get(), geometry);
    } else if (shapeless.count++ == 0) {
      shapeless.first = place;
    }
  }
}

}  // namespace underfoot
