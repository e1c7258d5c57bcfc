#include "compiler/readers/mesh/face.hpp"

#include <algorithm>
#include <bit>

namespace underfoot::mesh {
namespace {

struct Edge {
  uint64_t key;  ///< A hash of its ends, then one bit for its direction.
  uint32_t face, side;
};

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

std::vector<Edge> sorted_edges(const std::vector<Face>& faces) {
  std::vector<Edge> edges;
  edges.reserve(3 * faces.size());
  for (uint32_t i = 0; i < faces.size(); ++i) {
    if (faces[i].steep) continue;
    const auto& [a, b, c] = faces[i].corners;
    const uint64_t ends[] = {hash_of(a), hash_of(b), hash_of(c)};
    for (uint32_t side = 0; side < 3; ++side) {
      const uint64_t from = ends[side], to = ends[(side + 1) % 3];
      const uint64_t both = mixed(std::min(from, to)) + std::max(from, to);
      edges.push_back({both << 1 | (from < to ? 1 : 0), i, side});
    }
  }
  std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
    return a.key != b.key ? a.key < b.key : a.face < b.face;
  });
  return edges;
}

bool same_plane(const Face& a, const Face& b) {
  return a.dzdx == b.dzdx && a.dzdy == b.dzdy && a.material == b.material;
}

}  // namespace

void classify_edges(std::vector<Face>& faces) {
  for (Face& face : faces) {
    face.rims = face.steep ? 0 : 7;
    face.creases = 7;
  }
  const std::vector<Edge> edges = sorted_edges(faces);
  for (size_t first = 0, end = 0; first < edges.size(); first = end) {
    while (end < edges.size() && edges[end].key >> 1 == edges[first].key >> 1) ++end;
    // Faces that run along an edge in opposite directions lie on its two sides.
    if (edges[first].key == edges[end - 1].key) continue;
    const bool flat =
        end - first == 2 && same_plane(faces[edges[first].face], faces[edges[first + 1].face]);
    for (size_t i = first; i < end; ++i) {
      Face& face = faces[edges[i].face];
      const auto others = static_cast<uint8_t>(~(1 << edges[i].side));
      face.rims &= others;
      if (flat || i > first) face.creases &= others;
    }
  }
}

}  // namespace underfoot::mesh
