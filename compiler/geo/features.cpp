#include "compiler/geo/features.hpp"

#include <cpl_json.h>
#include <fmt/core.h>
#include <ogr_geometry.h>

#include <cmath>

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
  size_t count = 0;
  for (const CPLJSONObject& element : value.ToArray()) {
    const CPLJSONObject::Type type = element.GetType();
    if (type == CPLJSONObject::Type::Array || type == CPLJSONObject::Type::Object) {
      count += points_in(element);
    } else if (count == 0) {
      return 1;
    }
  }
  return count;
}

/// As the file has them; 0 unless it is GeoJSON.
size_t points_written(OGRFeatureH feature) {
  const char* text = OGR_F_GetNativeData(feature);
  CPLJSONDocument document;
  const CPLErrorStateBackuper not_the_layers;
  if (text == nullptr || !document.LoadMemory(std::string(text))) return 0;
  return points_in(document.GetRoot().GetObj("geometry"));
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

Shapeless read_features(OGRLayerH layer, const std::string& name,
                        const std::function<void(OGRFeatureH, OGRGeometryH)>& visit) {
  Shapeless shapeless;
  OGR_L_ResetReading(layer);
  for (size_t place = 1;; ++place) {
    // A point that `visit` could not convert is no damage.
    CPLErrorReset();
    const gdal::Handle<OGR_F_Destroy> feature(OGR_L_GetNextFeature(layer));
    // A file that is cut short gives its first features, and only then fails.
    if (CPLGetLastErrorType() >= CE_Failure) {
      gdal::fail(name, "cannot be read", "check that it is whole, and that ogrinfo opens it");
    }
    if (!feature) return shapeless;
    OGRGeometryH geometry = OGR_F_GetGeometryRef(feature.get());
    const size_t written = points_written(feature.get());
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
