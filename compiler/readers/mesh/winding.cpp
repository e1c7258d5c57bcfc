#include "compiler/readers/mesh/winding.hpp"

#include <algorithm>
#include <numeric>

#include "compiler/geo/hull_index.hpp"

namespace underfoot::mesh {
namespace {

/// Disjoint sets of faces, each named by one of its members.
class FaceSets {
 public:
  explicit FaceSets(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  uint32_t of(uint32_t face) {
    while (parents_[face] != face) face = parents_[face] = parents_[parents_[face]];
    return face;
  }
  void join(uint32_t one, uint32_t other) { parents_[of(one)] = of(other); }

 private:
  std::vector<uint32_t> parents_;
};

/// A surface never folds back in plan. A body is all that shares edges, walls included.
struct Connections {
  FaceSets surfaces, bodies;
};

Connections connections_of(const std::vector<Face>& faces) {
  Connections found{FaceSets(faces.size()), FaceSets(faces.size())};
  const std::vector<Edge> edges = sorted_edges(faces, EdgesOf::all_faces);
  for (size_t first = 0, end = 0; first < edges.size(); first = end) {
    for (; end < edges.size() && edges[end].is_along(edges[first]); ++end)
      found.bodies.join(edges[end].face, edges[first].face);
    const Edge &a = edges[first], &b = edges[end - 1];
    if (end - first == 2 && a.key != b.key && !faces[a.face].wall && !faces[b.face].wall)
      found.surfaces.join(a.face, b.face);
  }
  return found;
}

/// For each surface, the area that looks up less the area that looks down.
std::vector<double> leaning_of(const std::vector<Face>& faces, FaceSets& surfaces) {
  std::vector<double> leaning(faces.size());
  for (uint32_t id = 0; id < faces.size(); ++id)
    leaning[surfaces.of(id)] += faces[id].up ? faces[id].area() : -faces[id].area();
  return leaning;
}

bool lies_over(const Face& face, Point p, double z) {
  for (int side = 0; side < 3; ++side) {
    const Point a = face.corner(side), b = face.corner(side + 1);
    if ((b.x - a.x) * (p.y - a.y) < (b.y - a.y) * (p.x - a.x)) return false;
  }
  return face.plane.height_at(p) > z;
}

/// Lets the double-sided faces of each surface that looks down vote again: up, unless another
/// surface of their body lies over them.
void reconsider_double_sided(const std::vector<Face>& faces, Connections& sets,
                             std::vector<double>& leaning) {
  std::vector<uint32_t> doubtful;
  for (uint32_t id = 0; id < faces.size(); ++id) {
    if (faces[id].double_sided && !faces[id].wall && leaning[sets.surfaces.of(id)] < 0)
      doubtful.push_back(id);
  }
  if (doubtful.empty()) return;
  const HullIndex index(
      faces.size(), [&](uint32_t id) { return faces[id].hull(); }, 0);
  std::vector<double> bare(faces.size());
  for (const uint32_t id : doubtful) {
    const Point p = faces[id].at(1.0 / 3, 1.0 / 3);
    const bool is_underside = std::ranges::any_of(index.at(p), [&](uint32_t other) {
      return !faces[other].wall && sets.bodies.of(other) == sets.bodies.of(id) &&
             sets.surfaces.of(other) != sets.surfaces.of(id) &&
             leaning[sets.surfaces.of(other)] >= 0 &&
             lies_over(faces[other], p, faces[id].plane.height_at(p));
    });
    bare[sets.surfaces.of(id)] += is_underside ? -faces[id].area() : faces[id].area();
  }
  for (size_t surface = 0; surface < bare.size(); ++surface) {
    if (bare[surface] > 0) leaning[surface] = bare[surface];
  }
}

}  // namespace

size_t mend_winding(std::vector<Face>& faces) {
  if (std::ranges::all_of(faces, &Face::up)) return 0;
  Connections sets = connections_of(faces);
  std::vector<double> leaning = leaning_of(faces, sets.surfaces);
  reconsider_double_sided(faces, sets, leaning);
  size_t turned = 0;
  for (uint32_t id = 0; id < faces.size(); ++id) {
    const bool up = leaning[sets.surfaces.of(id)] >= 0;
    turned += up != faces[id].up ? 1 : 0;
    faces[id].up = up;
  }
  return turned;
}

}  // namespace underfoot::mesh
