#include "compiler/readers/landcover/vector_layer.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text/suggestion.hpp"
#include "compiler/geo/features.hpp"
#include "compiler/readers/landcover/land_cover.hpp"
#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot {
namespace {

OGRLayerH layer_of(GDALDatasetH dataset, const LandCoverSpec& spec) {
  std::vector<std::string> names;
  for (int i = 0; i < GDALDatasetGetLayerCount(dataset); ++i) {
    OGRLayerH layer = GDALDatasetGetLayer(dataset, i);
    if (spec.layer == OGR_L_GetName(layer)) return layer;
    if (OGR_L_GetGeomType(layer) != wkbNone) names.emplace_back(OGR_L_GetName(layer));
  }
  if (names.empty()) throw Error(spec.path.string() + ": has no lines or polygons; check the file");
  if (!spec.layer && names.size() == 1) return GDALDatasetGetLayerByName(dataset, names[0].c_str());
  throw Error(fmt::format("{}: {} needs layer to name one of its layers; {}", spec.where,
                          spec.path.string(), suggestion(spec.layer.value_or(""), names)));
}

/// A filter by area would hide the features that have no geometry, so this reads them all.
void check_features(OGRLayerH layer, const std::string& name, Reporter& reporter) {
  // A country's rivers are read through their index alone.
  constexpr GIntBig kMostIndexed = 100'000;
  if (OGR_L_TestCapability(layer, OLCFastSpatialFilter) != 0 &&
      OGR_L_GetFeatureCount(layer, TRUE) > kMostIndexed) {
    return;
  }
  const Shapeless shapeless = read_features(layer, name, [](OGRFeatureH, OGRGeometryH) {});
  if (shapeless.count == 0) return;
  reporter.warn(
      fmt::format("{}: features whose geometry is missing, empty or unreadable are left out: {} in "
                  "all, of which feature {} is the first; mend or remove them",
                  name, shapeless.count, shapeless.first));
}

}  // namespace

bool has_features(const LandCoverSpec& spec) {
  const std::vector<std::filesystem::path> paths = expand_tiles(spec.path);
  const gdal::Dataset dataset = gdal::open(paths.front(), GDAL_OF_RASTER | GDAL_OF_VECTOR);
  if (GDALDatasetGetLayerCount(dataset.get()) == 0) return false;
  return GDALGetRasterCount(dataset.get()) == 0 || spec.field || spec.layer;
}

VectorLayer::VectorLayer(const LandCoverSpec& spec, const Box& area, const Opening& opening)
    : name(spec.path),
      dataset(gdal::open(spec.path, GDAL_OF_VECTOR)),
      handle(layer_of(dataset.get(), spec)) {
  check_features(handle, name, opening.reporter);
  Crs own(OGR_L_GetSpatialRef(handle));
  OGREnvelope extent;
  const bool has_extent = OGR_L_GetExtent(handle, &extent, TRUE) == OGRERR_NONE;
  // GeoJSON counts as degrees unless it says otherwise, but is often written in map coordinates.
  const bool past_the_poles = has_extent && (extent.MinY < -91 || extent.MaxY > 91);
  if (own.geographic() && (past_the_poles || (opening.crs.empty() && name.ends_with("json"))))
    own = {};
  const Point centre = has_extent ? Point{(extent.MinX + extent.MaxX) / 2, 0} : Point{};
  map =
      std::make_unique<GridMap>(Affine{}, cover_crs(spec, own, opening), opening.crs, centre, name);
  window = map->to_grid_exactly(area);
}

void VectorLayer::for_each(const std::function<void(OGRFeatureH, OGRGeometryH)>& visit) const {
  if (window.xmin > window.xmax) return;
  OGR_L_SetSpatialFilterRect(handle, window.xmin, window.ymin, window.xmax, window.ymax);
  read_features(handle, name, [&](OGRFeatureH feature, OGRGeometryH geometry) {
    const gdal::Handle<OGR_G_DestroyGeometry> straight(
        OGR_G_GetLinearGeometry(geometry, 0.5, nullptr));
    if (straight) visit(feature, straight.get());
  });
}

}  // namespace underfoot
