// Land cover from polygons. Points are taken to the polygons' own CRS, where edges are straight.
#include <fmt/core.h>
#include <ogr_api.h>

#include <map>

#include "base/error.hpp"
#include "base/text/suggestion.hpp"
#include "compiler/geo/grid_map.hpp"
#include "compiler/readers/landcover/cover_layers.hpp"
#include "compiler/readers/landcover/polygon_set.hpp"
#include "compiler/readers/landcover/vector_layer.hpp"

namespace underfoot {
namespace {

class PolygonCover final : public CoverLayer {
 public:
  PolygonCover(const std::vector<Rings>& polygons, std::vector<Cover> covers, const Box& area,
               std::unique_ptr<GridMap> map)
      : polygons_(polygons),
        covers_(std::move(covers)),
        area_(area),
        map_(std::move(map)),
        wraps_(map_->wraps()) {}

  void paint(std::span<const Point> points, std::span<Cover> covers) const override {
    for (size_t i = 0; i < points.size(); ++i) {
      if (!area_.contains(points[i])) continue;
      const Point at = map_->to_grid(points[i]).at;
      std::optional<size_t> found;
      for (const Point wrap : wraps_)
        found = std::max(found, polygons_.find({at.x + wrap.x, at.y}));
      if (found) covers_[*found].lay_over(covers[i]);
    }
  }

 private:
  PolygonSet polygons_;
  std::vector<Cover> covers_;
  Box area_;
  std::unique_ptr<GridMap> map_;
  std::vector<Point> wraps_;
};

/// The place of the field that gives the class, or -1 if one material serves for all.
int field_of(OGRLayerH layer, const LandCoverSpec& spec) {
  if (spec.material) return -1;
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
  const int field = spec.field ? OGR_FD_GetFieldIndex(fields, spec.field->c_str()) : -1;
  if (field >= 0) return field;
  std::vector<std::string> names(OGR_FD_GetFieldCount(fields));
  for (size_t i = 0; i < names.size(); ++i) {
    names[i] = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(fields, static_cast<int>(i)));
  }
  throw Error(
      fmt::format("{}: {} needs one material, or field to name one of its fields; {}", spec.where,
                  spec.path.string(),
                  names.empty() ? "it has none" : suggestion(spec.field.value_or(""), names)));
}

/// Returns false if the geometry has no area, as a line has none.
bool add_polygons(OGRGeometryH geometry, std::vector<Rings>& polygons) {
  const int parts = OGR_G_GetGeometryCount(geometry);
  if (wkbFlatten(OGR_G_GetGeometryType(geometry)) != wkbPolygon) {
    bool any = false;
    for (int i = 0; i < parts; ++i)
      any |= add_polygons(OGR_G_GetGeometryRef(geometry, i), polygons);
    return any;
  }
  Rings& rings = polygons.emplace_back(parts);
  for (int i = 0; i < parts; ++i) {
    OGRGeometryH ring = OGR_G_GetGeometryRef(geometry, i);
    for (int k = 0; k < OGR_G_GetPointCount(ring); ++k) {
      const Point p{OGR_G_GetX(ring, k), OGR_G_GetY(ring, k)};
      if (std::isfinite(p.x + p.y)) rings[i].push_back(p);
    }
  }
  return true;
}

struct Features {
  std::vector<Rings> polygons;
  std::vector<std::string> classes;  ///< Of each polygon.
  size_t without_area = 0, without_class = 0;
};

Features read_polygons(const VectorLayer& layer, int field) {
  Features read;
  layer.for_each([&](OGRFeatureH feature, OGRGeometryH geometry) {
    const std::string value = field < 0 ? "all" : OGR_F_GetFieldAsString(feature, field);
    if (value.empty()) return void(++read.without_class);
    if (!add_polygons(geometry, read.polygons)) ++read.without_area;
    read.classes.resize(read.polygons.size(), value);
  });
  return read;
}

}  // namespace

CoverLayerPtr open_polygon_cover(const LandCoverSpec& spec, const Box& area,
                                 const Opening& opening) {
  const std::string name = spec.path;
  if (spec.band) {
    throw Error(fmt::format("{}: {} has polygons, not bands; leave band out", spec.where, name));
  }
  VectorLayer layer(spec, area, opening);
  Features read = read_polygons(layer, field_of(layer.handle, spec));
  if (read.without_area > 0) {
    opening.reporter.warn(fmt::format(
        "{}: {} of its features are lines or points, which cover nothing; buffer them to polygons",
        name, read.without_area));
  }
  if (read.without_class > 0) {
    opening.reporter.warn(fmt::format(
        "{}: {} of its features have no value in the field {}, and are left out; give them one",
        name, read.without_class, spec.field.value_or("")));
  }
  const std::vector<Cover> all = covers_of(read.classes, spec, opening.materials, opening.reporter);
  // A polygon of an unknown class must not hide one under it.
  std::vector<Rings> polygons;
  std::vector<Cover> covers;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].material == kNoMaterial && all[i].vegetation < 0) continue;
    polygons.push_back(std::move(read.polygons[i]));
    covers.push_back(all[i]);
  }
  if (all.empty()) return nullptr;
  layer.map->cover(area);
  return std::make_unique<PolygonCover>(polygons, std::move(covers), area, std::move(layer.map));
}

}  // namespace underfoot
