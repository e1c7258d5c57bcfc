#include "compiler/readers/opendrive/polygon.hpp"

#include <ogr_api.h>

#include "compiler/geo/gdal.hpp"
#include "compiler/readers/opendrive/reference_line.hpp"
#include "compiler/source/cracks.hpp"
#include "format/convex.hpp"
#include "format/lattice.hpp"

namespace underfoot::opendrive {
namespace {

using Shape = gdal::Handle<OGR_G_DestroyGeometry>;

Shape shape_of(const Polygon& polygon) {
  OGRGeometryH ring = OGR_G_CreateGeometry(wkbLinearRing);
  for (const Point p : polygon) OGR_G_AddPoint_2D(ring, p.x, p.y);
  OGR_G_AddPoint_2D(ring, polygon.front().x, polygon.front().y);
  Shape shape(OGR_G_CreateGeometry(wkbPolygon));
  OGR_G_AddGeometryDirectly(shape.get(), ring);
  return shape;
}

Polygon polygon_of(OGRGeometryH ring) {
  Polygon polygon;
  for (int k = 1; k < OGR_G_GetPointCount(ring); ++k)
    polygon.push_back({OGR_G_GetX(ring, k), OGR_G_GetY(ring, k)});
  return polygon;
}

/// Calls `visit` with each polygon of a shape, which may be null.
template <class Visit>
void for_each_part(const Shape& shape, Visit&& visit) {
  if (!shape || OGR_G_IsEmpty(shape.get()) != 0) return;
  if (OGR_G_GetGeometryType(shape.get()) == wkbPolygon) return void(visit(shape.get()));
  for (int k = 0; k < OGR_G_GetGeometryCount(shape.get()); ++k)
    visit(OGR_G_GetGeometryRef(shape.get(), k));
}

}  // namespace

bool holds(const Polygon& polygon, Point p, double margin) {
  bool is_inside = false;
  Point from = polygon.back();
  for (const Point to : polygon) {
    if (p.y >= std::min(from.y, to.y) - margin && p.y <= std::max(from.y, to.y) + margin) {
      if (distance_to_segment(p, from, to) <= margin) return true;
      if ((from.y > p.y) != (to.y > p.y) && (cross(to - from, p - from) > 0) == (to.y > from.y))
        is_inside = !is_inside;
    }
    from = to;
  }
  return is_inside;
}

// By mean value coordinates.
double interpolated(const Polygon& polygon, std::span<const double> values, Point p) {
  double sum = 0, weights = 0;
  for (size_t k = 0, before = polygon.size() - 1; k < polygon.size(); before = k++) {
    const Point a = polygon[before] - p, b = polygon[k] - p;
    const double near = length_of(a), far = length_of(b), spread = near * far + dot(a, b);
    if (spread <= 1e-12 * near * far)
      return std::lerp(values[before], values[k], near / std::max(near + far, 1e-300));
    const double half_tangent = cross(a, b) / spread;
    sum += half_tangent * (values[before] / near + values[k] / far);
    weights += half_tangent * (1 / near + 1 / far);
  }
  const double value = sum / weights;
  return std::isfinite(value) ? std::clamp(value, -kMaxHeight, kMaxHeight) : values.front();
}

std::vector<Polygon> holes_among(const std::vector<Polygon>& shapes, double widest) {
  constexpr double kTuck = 0.02, kClosing = 0.45 * kCrackWidth;
  gdal::start();
  const Shape all(OGR_G_CreateGeometry(wkbMultiPolygon));
  for (const Polygon& polygon : shapes) {
    for_each_part(Shape(OGR_G_Buffer(shape_of(polygon).get(), kClosing, 1)),
                  [&](OGRGeometryH part) { OGR_G_AddGeometry(all.get(), part); });
  }
  std::vector<Polygon> holes;
  if (OGR_G_IsEmpty(all.get()) != 0) return holes;
  for_each_part(Shape(OGR_G_UnionCascaded(all.get())), [&](OGRGeometryH part) {
    for (int k = 1; k < OGR_G_GetGeometryCount(part); ++k) {
      OGRGeometryH ring = OGR_G_GetGeometryRef(part, k);
      const Shape hole = shape_of(polygon_of(ring));
      if (2 * OGR_G_Area(hole.get()) > widest * OGR_G_Length(ring)) continue;
      const Shape grown(OGR_G_Buffer(hole.get(), kClosing + kTuck, 1));
      if (!grown) continue;
      for_each_part(
          Shape(OGR_G_SimplifyPreserveTopology(grown.get(), kTuck / 4)),
          [&](OGRGeometryH own) { holes.push_back(polygon_of(OGR_G_GetGeometryRef(own, 0))); });
    }
  });
  return holes;
}

}  // namespace underfoot::opendrive
