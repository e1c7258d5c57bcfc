#include "compiler/readers/mesh/face.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "format/provenance.hpp"

namespace underfoot::mesh {
namespace {

/// A face is a wall if it is steeper than this, and in plan lies within the tolerance of an edge.
constexpr double kWallGradient = 100;
/// Faces share a plane if none of their corners is further from it than this, in metres, and their
/// gradients agree to this.
constexpr double kFlatness = 2e-5, kSameGradient = 1e-4;

uint64_t mixed(uint64_t bits) {
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
  return bits ^ bits >> 32;
}

uint64_t hash_of(const Vec3& v) {
  // Adding zero makes -0 and 0 alike.
  const auto bits = [](double value) { return std::bit_cast<uint64_t>(value + 0.0); };
  return mixed(mixed(mixed(bits(v.x) + 1) + bits(v.y)) + bits(v.z));
}

void find_neighbours(std::vector<Face>& faces) {
  const std::vector<Edge> edges = sorted_edges(faces, EdgesOf::each_facing);
  for (size_t first = 0, end = 0; first < edges.size(); first = end) {
    while (end < edges.size() && edges[end].is_along(edges[first])) ++end;
    // Faces that run along an edge in opposite directions lie on its two sides.
    for (size_t a = first, b = end - 1; edges[a].key < edges[b].key; ++a, --b) {
      faces[edges[a].face].across[edges[a].side] = edges[b].face;
      faces[edges[b].face].across[edges[b].side] = edges[a].face;
    }
  }
}

bool lies_in(const Face& face, const Plane& plane) {
  const auto is_on = [&](const Vec3& v) {
    return std::abs(plane.height_at(v.plan()) - v.z) <= kFlatness;
  };
  return std::abs(face.plane.dzdx - plane.dzdx) + std::abs(face.plane.dzdy - plane.dzdy) <=
             kSameGradient &&
         std::ranges::all_of(face.corners, is_on);
}

/// Only faces of one run of a material share a plane, so that their order in the file still says
/// which of two lies on top.
void share_planes(std::vector<Face>& faces) {
  std::vector<bool> done(faces.size());
  std::vector<uint32_t> front;
  for (uint32_t seed = 0, run_end = 0; seed < faces.size(); ++seed) {
    const Face& first = faces[seed];
    if (seed == run_end) {
      while (run_end < faces.size() && faces[run_end].material == first.material) ++run_end;
    }
    if (done[seed]) continue;
    done[seed] = true;
    faces[seed].order = seed;
    for (front.assign(1, seed); !front.empty();) {
      const std::array<uint32_t, 3> across = faces[front.back()].across;
      front.pop_back();
      for (const uint32_t next : across) {
        if (next >= run_end || done[next] || faces[next].steep != first.steep ||
            !lies_in(faces[next], first.plane))
          continue;
        done[next] = true;
        faces[next].plane = first.plane, faces[next].order = seed;
        front.push_back(next);
      }
    }
  }
}

}  // namespace

std::optional<Face> make_face(const std::array<Vec3, 3>& corners, uint16_t material,
                              double max_gradient) {
  const auto& [a, b, c] = corners;
  const Vec3 n = cross(b - a, c - a);
  if (n == Vec3{}) return std::nullopt;
  const double gradient = std::hypot(n.x, n.y) / std::abs(n.z);
  const Box box = box_around(corners);
  Face face{corners};
  face.material = material;
  face.wall = gradient > kWallGradient &&
              std::abs(n.z) <= kLeastTolerance * std::max(box.width(), box.height());
  face.steep = face.wall || gradient > max_gradient * (1 + 1e-9) + 1e-9;
  if (face.wall) return face;
  face.up = n.z > 0;
  if (!face.up) face.corners = {a, c, b};
  face.plane = Plane::through(a, -n.x / n.z + 0.0, -n.y / n.z + 0.0);
  return face;
}

std::vector<Edge> sorted_edges(const std::vector<Face>& faces, EdgesOf which) {
  const bool by_facing = which == EdgesOf::each_facing;
  std::vector<Edge> edges;
  edges.reserve(3 * faces.size());
  for (uint32_t i = 0; i < faces.size(); ++i) {
    if (by_facing && faces[i].wall) continue;
    const auto& [a, b, c] = faces[i].corners;
    const uint64_t ends[] = {hash_of(a), hash_of(b), hash_of(c)};
    for (uint32_t side = 0; side < 3; ++side) {
      const uint64_t from = ends[side], to = ends[(side + 1) % 3];
      const uint64_t both =
          mixed(std::min(from, to)) + std::max(from, to) + (by_facing && faces[i].up ? 1 : 0);
      edges.push_back({both << 1 | (from < to ? 1 : 0), i, side});
    }
  }
  std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
    return a.key != b.key ? a.key < b.key : a.face < b.face;
  });
  return edges;
}

void join_faces(std::vector<Face>& faces) {
  find_neighbours(faces);
  share_planes(faces);
}

}  // namespace underfoot::mesh
