#include "compiler/readers/landcover/vector_layer.hpp"

#include <fmt/core.h>
#include <ogr_geometry.h>

#include <array>

#include "base/error.hpp"
#include "base/text/suggestion.hpp"
#include "compiler/geo/features.hpp"
#include "compiler/readers/landcover/cover_layers.hpp"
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

/// False also for a geometry that is too broken to tell.
bool lies_outside(OGRGeometryH geometry, const Box& window) {
  OGREnvelope box;
  OGR_G_GetEnvelope(geometry, &box);
  const auto [x0, y0, x1, y1] = window;
  if (box.MaxX < x0 || box.MinX > x1 || box.MaxY < y0 || box.MinY > y1) return true;
  if (box.MinX >= x0 && box.MaxX <= x1 && box.MinY >= y0 && box.MaxY <= y1) return false;
  OGRLinearRing ring;
  ring.setPoints(5, std::array{x0, x1, x1, x0, x0}.data(), std::array{y0, y0, y1, y1, y0}.data());
  OGRPolygon rectangle;
  rectangle.addRing(&ring);
  return rectangle.Disjoint(OGRGeometry::FromHandle(geometry)) != 0;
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
      handle(layer_of(dataset.get(), spec)),
      reporter(opening.reporter) {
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
  // GDAL's filter by area hides the features that have no geometry, of which the user is to be
  // warned. So it is used only where reading all would be slow, as with a country's rivers.
  constexpr GIntBig kMostUnfiltered = 100'000;
  if (OGR_L_TestCapability(handle, OLCFastSpatialFilter) != 0 &&
      OGR_L_GetFeatureCount(handle, TRUE) > kMostUnfiltered) {
    OGR_L_SetSpatialFilterRect(handle, window.xmin, window.ymin, window.xmax, window.ymax);
  }
  const Shapeless shapeless =
      read_features(dataset.get(), handle, name, [&](OGRFeatureH feature, OGRGeometryH geometry) {
        if (lies_outside(geometry, window)) return;
        const gdal::Handle<OGR_G_DestroyGeometry> straight(
            OGR_G_GetLinearGeometry(geometry, 0.5, nullptr));
        if (straight) visit(feature, straight.get());
      });
  if (shapeless.count == 0) return;
  reporter.warn(
      fmt::format("{}: features whose geometry is missing, empty or unreadable are left out: {} in "
                  "all, of which feature {} is the first; mend or remove them",
                  name, shapeless.count, shapeless.first));
}

}  // namespace underfoot
