#include "compiler/readers/mesh/winding.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "compiler/geo/hull_index.hpp"
#include "format/provenance.hpp"

namespace underfoot::mesh {
namespace {

/// Disjoint sets of faces, each named by one of its members.
using FaceSets = boost::disjoint_sets_with_storage<>;

/// A surface never folds back in plan. A body is all that shares edges, walls included.
struct Connections {
  FaceSets surfaces, bodies;
};

Connections connections_of(const std::vector<Face>& faces) {
  Connections found{FaceSets(faces.size()), FaceSets(faces.size())};
  const std::vector<Edge> edges = sorted_edges(faces, EdgesOf::all_faces);
  for (size_t first = 0, end = 0; first < edges.size(); first = end) {
    for (; end < edges.size() && edges[end].is_along(edges[first]); ++end)
      found.bodies.union_set(edges[end].face, edges[first].face);
    const Edge &a = edges[first], &b = edges[end - 1];
    if (end - first == 2 && a.key != b.key && !faces[a.face].wall && !faces[b.face].wall)
      found.surfaces.union_set(a.face, b.face);
  }
  return found;
}

/// Areas in plan of one surface.
struct Tally {
  double up = 0, down = 0;
  double bare = 0;     ///< No other surface lies over it.
  double ceiling = 0;  ///< It lies over a floor, or under a top that it is joined to.
  bool double_sided = true;

  bool is_mixed() const { return up > 0 && down > 0; }
  bool looks_up() const { return up >= down; }
};

bool holds(const Face& face, Point p) {
  for (int side = 0; side < 3; ++side) {
    const Point a = face.corner(side), b = face.corner(side + 1);
    if ((b.x - a.x) * (p.y - a.y) < (b.y - a.y) * (p.x - a.x)) return false;
  }
  return !face.wall;
}

/// Judges each face by what lies over and under its middle.
void tally_cover(const std::vector<Face>& faces, Connections& sets, std::vector<Tally>& tallies) {
  const HullIndex index(
      faces.size(), [&](uint32_t id) { return faces[id].hull(); }, 0);
  for (uint32_t id = 0; id < faces.size(); ++id) {
    if (faces[id].wall) continue;
    const Point p = faces[id].at(1.0 / 3, 1.0 / 3);
    bool is_bare = true, is_ceiling = false;
    for (const uint32_t other : index.at(p)) {
      const size_t surface = sets.surfaces.find_set(other);
      if (surface == sets.surfaces.find_set(id) || !holds(faces[other], p)) continue;
      // Of faces in one plane, one that looks up hides one that looks down.
      const bool is_over = faces[other].plane.height_at(p) - faces[id].plane.height_at(p) >
                           (faces[id].up ? kLeastTolerance : -kLeastTolerance);
      is_bare &= !is_over;
      is_ceiling |= tallies[surface].looks_up() &&
                    (!is_over || sets.bodies.find_set(other) == sets.bodies.find_set(id));
    }
    Tally& tally = tallies[sets.surfaces.find_set(id)];
    tally.bare += is_bare ? faces[id].area() : 0;
    tally.ceiling += is_ceiling ? faces[id].area() : 0;
  }
}

/// For each surface, whether it looks up.
std::vector<bool> facings_of(const std::vector<Face>& faces, Connections& sets) {
  std::vector<Tally> tallies(faces.size());
  for (uint32_t id = 0; id < faces.size(); ++id) {
    Tally& tally = tallies[sets.surfaces.find_set(id)];
    (faces[id].up ? tally.up : tally.down) += faces[id].area();
    tally.double_sided &= faces[id].double_sided;
  }
  const auto is_doubtful = [](const Tally& tally) {
    return tally.is_mixed() || (tally.double_sided && tally.down > 0);
  };
  if (std::ranges::any_of(tallies, is_doubtful)) tally_cover(faces, sets, tallies);
  double agreed = 0, mixed = 0;
  for (const Tally& tally : tallies)
    (tally.is_mixed() ? mixed : agreed) += tally.looks_up() ? tally.bare : -tally.bare;
  // A mesh that is inside out is flipped as a whole afterwards. Tops whose faces agree show that
  // best.
  const bool is_inside_out = (agreed != 0 ? agreed : mixed) < 0;

  // An underside may stick out a little, but is never in the open for more than this share.
  constexpr double kMostBare = 0.1;
  std::vector<bool> up(tallies.size());
  for (size_t k = 0; k < tallies.size(); ++k) {
    const Tally& tally = tallies[k];
    const double area = tally.up + tally.down;
    up[k] = tally.looks_up();
    if (!is_doubtful(tally)) continue;
    if (tally.bare > kMostBare * area) {
      up[k] = !is_inside_out;
    } else if (tally.double_sided && !is_inside_out && 2 * tally.ceiling < area) {
      up[k] = true;
    }
  }
  return up;
}

}  // namespace

size_t mend_winding(std::vector<Face>& faces) {
  if (std::ranges::all_of(faces, &Face::up)) return 0;
  Connections sets = connections_of(faces);
  const std::vector<bool> facings = facings_of(faces, sets);
  size_t turned = 0;
  for (uint32_t id = 0; id < faces.size(); ++id) {
    const bool up = facings[sets.surfaces.find_set(id)];
    turned += up != faces[id].up ? 1 : 0;
    faces[id].up = up;
  }
  return turned;
}

}  // namespace underfoot::mesh
