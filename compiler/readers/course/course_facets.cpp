#include "compiler/readers/course/course_facets.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/readers/mesh/face_source.hpp"
#include "format/convex.hpp"

namespace underfoot {
namespace {

/// Only a half-round's feet, a pothole's wall and the side of a step are steeper.
constexpr double kSteepFacet = 2;

void add_facet(const CourseFacet& facet, uint16_t material, std::vector<mesh::Face>& faces) {
  for (size_t k = 2; k < facet.size(); ++k) {
    if (auto face = mesh::make_face({facet[0], facet[k - 1], facet[k]}, material, kSteepFacet))
      faces.push_back(*face);
  }
}

/// A bank is one plane in each of the eight boxes around the lane, down to where it meets level
/// ground.
void add_surroundings(const CourseShape& shape, std::vector<mesh::Face>& faces) {
  const Box lane = shape.lane(), all = shape.bounds();
  const std::array xs{all.xmin, lane.xmin, lane.xmax, all.xmax},
      ys{all.ymin, lane.ymin, lane.ymax, all.ymax};
  const double sign = shape.bank_height > 0 && shape.height(shape.length, 0) < 0 ? -1 : 1;
  const auto depth = [&](Point p) {
    const Point rim = shape.nearest_in_lane(p);
    return shape.bank_height == 0 ? -1 : sign * shape.height(rim.x, rim.y) - shape.fall_at(p);
  };
  for (int k = 0; k < 9; ++k) {
    if (k == 4) continue;
    const Outline box = outline_of({xs[k % 3], ys[k / 3], xs[k % 3 + 1], ys[k / 3 + 1]});
    for (const double side : {1, -1}) {
      CourseFacet facet;
      for (const Point p : part_where(box, [&](Point q) { return side * depth(q); })) {
        facet.push_back({p.x, p.y, side > 0 ? sign * depth(p) : 0});
      }
      add_facet(facet, kNoMaterial, faces);
    }
  }
}

/// From the lane's rim to the level ground, where no bank leads up to it.
void add_sides(const CourseShape& shape, uint16_t material, std::vector<mesh::Face>& faces) {
  const Box lane = shape.lane();
  for (const CourseFacet& facet : shape.facets) {
    for (size_t k = 0; k < facet.size(); ++k) {
      const Vec3 &a = facet[k], &b = facet[(k + 1) % facet.size()];
      if (lane.grown(-kRimTolerance).contains(along(a, b, 0.5).plan())) continue;
      add_facet({b, a, {a.x, a.y, 0}, {b.x, b.y, 0}}, material, faces);
    }
  }
}

}  // namespace

SourcePtr faceted_course(const CourseShape& shape, uint16_t material,
                         const TerrainSettings& settings) {
  std::vector<mesh::Face> faces;
  add_surroundings(shape, faces);
  for (const CourseFacet& facet : shape.facets) add_facet(facet, material, faces);
  if (shape.bank_height == 0) add_sides(shape, material, faces);
  return mesh::source_of(mesh::Faces(std::move(faces)), {}, settings);
}

}  // namespace underfoot
