// Land cover from polygons. Points are taken to the polygons' own CRS, where edges are straight.
#include <fmt/core.h>
#include <ogr_api.h>

#include <map>

#include "base/error.hpp"
#include "base/text/suggestion.hpp"
#include "compiler/geo/grid_map.hpp"
#include "compiler/geo/hull_index.hpp"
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
        wraps_(map_->wraps()) {
    const Box reach = map_->to_grid_exactly(area);
    for (const Rings& rings : polygons) {
      for (const std::vector<Point>& ring : rings) add_ring(ring, reach);
    }
    const auto hull_of = [&](uint32_t id) { return borders_[id].hull(); };
    index_ = HullIndex(borders_.size(), hull_of, 0);
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    for (const uint32_t id : index_.in(box)) out.push_back(borders_[id]);
  }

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
  /// Adds the parts of a ring's sides that lie in `reach`, which is in the polygons' CRS.
  void add_ring(const std::vector<Point>& ring, const Box& reach) {
    for (size_t k = 0; k < ring.size(); ++k) {
      for (const Point wrap : wraps_) {
        const Point next = ring[(k + 1) % ring.size()];
        const Point a{ring[k].x - wrap.x, ring[k].y}, b{next.x - wrap.x, next.y};
        const Interval part = clip_segment(a, b, reach);
        if (!part.empty()) add_border(along(a, b, part.low), along(a, b, part.high), kMostHalvings);
      }
    }
  }

  /// A straight side is curved in another CRS, so it is halved until each part is straight there.
  void add_border(Point from, Point to, int halvings_left) {
    constexpr double kStraight = 5e-5;
    const Point middle = along(from, to, 0.5);
    std::array places{from, middle, to};
    map_->to_database(places);
    const double bend = distance_to_segment(places[1], places[0], places[2]);
    if (bend <= kStraight) {
      borders_.push_back({places[0], places[2]});
    } else if (halvings_left > 0 && !std::isnan(bend)) {
      add_border(from, middle, halvings_left - 1);
      add_border(middle, to, halvings_left - 1);
    }
  }

  static constexpr int kMostHalvings = 16;

  PolygonSet polygons_;
  std::vector<Cover> covers_;
  Box area_;
  std::unique_ptr<GridMap> map_;
  std::vector<Point> wraps_;
  std::vector<BreakLine> borders_;  ///< In the database's coordinates.
  HullIndex index_;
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
