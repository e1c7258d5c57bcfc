#include "compiler/verify/triangle_set.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/geo/hull.hpp"
#include "format/provenance.hpp"

namespace underfoot {
namespace {

std::optional<TriangleSet::Crossing> crossing_of(const MeshFace& face, Point p, double slack) {
  const auto& [a, b, c] = face.corners;
  const Vec3 first = b - a, second = c - a, front = cross(first, second);
  const double s = ((p.x - a.x) * second.y - (p.y - a.y) * second.x) / front.z;
  const double t = ((p.y - a.y) * first.x - (p.x - a.x) * first.y) / front.z;
  if (!(s >= -slack && t >= -slack && s + t <= 1 + slack)) return std::nullopt;
  return {{a.z + s * first.z + t * second.z, std::hypot(front.x, front.y) / std::abs(front.z),
           front.z > 0, &face}};
}

bool passes_for_paint(const MeshFace& face, const Source& mesh) {
  const Vec3 &a = face.corners[0], &b = face.corners[1], &c = face.corners[2];
  const Vec3 middle = along(along(a, b, 0.5), c, 1.0 / 3);
  std::vector<MeshFace> near;
  mesh.add_faces(box_around(face.corners), near);
  const auto is_floor = [&](const MeshFace& other) {
    const auto under = crossing_of(other, middle.plan(), 1e-4);
    return under && under->looks_up && !other.steep && !other.is_paint &&
           std::abs(middle.z - under->z) <= kHighestPaint + kLeastTolerance;
  };
  const auto is_side = [&](const MeshFace& other) {
    const auto is_shared = [&](const Vec3& v) { return v == a || v == b || v == c; };
    const auto is_lower = [&](const Vec3& v) {
      return v.z < std::min({a.z, b.z, c.z}) - 4 * kLeastTolerance;
    };
    return other.steep && std::ranges::count_if(other.corners, is_shared) == 2 &&
           std::ranges::any_of(other.corners, is_lower);
  };
  return std::ranges::any_of(near, is_floor) && std::ranges::none_of(near, is_side);
}

}  // namespace

TriangleSet::TriangleSet(const Source& mesh, const Box& box) : box_(box) {
  mesh.add_faces(box, faces_);
  std::erase_if(faces_,
                [&](const MeshFace& face) { return !box.touches(box_around(face.corners)); });
  for (MeshFace& face : faces_) face.is_paint = face.is_paint && passes_for_paint(face, mesh);
  const int side = std::clamp(static_cast<int>(std::sqrt(faces_.size())), 1, 256);
  bins_ = {side, side};
  for (uint32_t id = 0; id < faces_.size(); ++id) {
    for_each_in(bins_over(box_around(faces_[id].corners)),
                [&](int i, int j) { bins_(i, j).push_back(id); });
  }
}

CellRect TriangleSet::bins_over(const Box& box) const {
  const auto bin = [&](double share) {
    return static_cast<int32_t>(std::clamp(share * bins_.width(), 0.0, bins_.width() - 1.0));
  };
  return {bin((box.xmin - box_.xmin) / box_.width()), bin((box.ymin - box_.ymin) / box_.height()),
          bin((box.xmax - box_.xmin) / box_.width()) + 1,
          bin((box.ymax - box_.ymin) / box_.height()) + 1};
}

void TriangleSet::find_crossings(Point p, std::vector<Crossing>& out) const {
  out.clear();
  const CellRect bin = bins_over({p.x, p.y, p.x, p.y});
  for (const uint32_t id : bins_(bin.x0, bin.y0)) {
    if (const auto crossing = crossing_of(faces_[id], p, 0)) out.push_back(*crossing);
  }
}

bool TriangleSet::has_edge_within(Point p, double distance) const {
  bool found = false;
  for_each_in(bins_over(Box{p.x, p.y, p.x, p.y}.grown(distance)), [&](int i, int j) {
    for (const uint32_t id : bins_(i, j)) {
      const auto& corners = faces_[id].corners;
      for (size_t k = 0; k < corners.size(); ++k) {
        found |= distance_to_segment(p, corners[k].plan(),
                                     corners[(k + 1) % corners.size()].plan()) <= distance;
      }
    }
  });
  return found;
}

}  // namespace underfoot
