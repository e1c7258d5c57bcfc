#include "compiler/readers/cloud/delaunay.hpp"

namespace underfoot::cloud {
namespace {

constexpr std::array<uint32_t, 3> kNextCorner{1, 2, 0}, kLastCorner{2, 0, 1};

/// Four points are on one circle. The last of them, by x and then y, counts as lying a hair outside
/// the circle of the others, which is Devillers and Teillaud's symbolic perturbation.
bool is_in_perturbed_circle(const Vertex& a, const Vertex& b, const Vertex& c, const Vertex& p) {
  const auto place = [](const Vertex& v) { return std::pair(v.x, v.y); };
  if (place(p) == place(a) || place(p) == place(b) || place(p) == place(c)) return false;
  const auto last = std::max({place(a), place(b), place(c), place(p)});
  if (last == place(a)) return twice_area(p, b, c) > 0;
  if (last == place(b)) return twice_area(a, p, c) > 0;
  return last == place(c) && twice_area(a, b, p) > 0;
}

}  // namespace

bool is_in_circle(const Vertex& a, const Vertex& b, const Vertex& c, const Vertex& p) {
  const int64_t ax = a.x - p.x, ay = a.y - p.y, bx = b.x - p.x, by = b.y - p.y;
  const int64_t cx = c.x - p.x, cy = c.y - p.y;
  const __int128 determinant = __int128{ax * ax + ay * ay} * (bx * cy - by * cx) +
                               __int128{bx * bx + by * by} * (cx * ay - cy * ax) +
                               __int128{cx * cx + cy * cy} * (ax * by - ay * bx);
  return determinant != 0 ? determinant > 0 : is_in_perturbed_circle(a, b, c, p);
}

Delaunay::Delaunay(int32_t half, size_t expected_vertices)
    : vertices_{{-half, -half}, {half, -half}, {half, half}, {-half, half}},
      triangles_{{{1, 3, 0}, {4, kNoTwin, kNoTwin}}, {{3, 1, 2}, {0, kNoTwin, kNoTwin}}} {
  vertices_.reserve(expected_vertices + 4);
  triangles_.reserve(2 * expected_vertices + 2);
}

uint32_t Delaunay::locate(const Vertex& p, uint32_t start) const {
  uint32_t at = start, side = 0;
  if (!is_left_of(corner(at, 0), corner(at, 1), p)) {
    side = triangles_[at].twins[0] % 4;
    at = triangles_[at].twins[0] / 4;
  }
  // The point is known to lie on the inner side of `side`.
  while (true) {
    const uint32_t next = kNextCorner[side], last = kLastCorner[side];
    uint32_t twin = 0;
    if (!is_left_of(corner(at, next), corner(at, last), p)) {
      twin = triangles_[at].twins[next];
    } else if (!is_left_of(corner(at, last), corner(at, side), p)) {
      twin = triangles_[at].twins[last];
    } else {
      return at;
    }
    at = twin / 4, side = twin % 4;
  }
}

void Delaunay::link(uint32_t side, uint32_t twin) {
  if (twin != kNoTwin) triangles_[twin / 4].twins[twin % 4] = side;
}

void Delaunay::insert(const Vertex& vertex, std::vector<uint32_t>* changed) {
  const uint32_t first = last_ = locate(vertex, last_);
  const auto [corners, twins] = triangles_[first];
  for (const uint32_t id : corners) {
    Vertex& known = vertices_[id];
    if (known.x != vertex.x || known.y != vertex.y) continue;
    if (outranks(vertex, known)) known = vertex;
    return;
  }
  // A vertex on a side makes a triangle with no area, which the first flip removes.
  const auto id = static_cast<uint32_t>(vertices_.size());
  const auto second = static_cast<uint32_t>(triangles_.size()), third = second + 1;
  vertices_.push_back(vertex);
  triangles_[first] = {{corners[0], corners[1], id}, {twins[0], 4 * second + 2, 4 * third + 1}};
  triangles_.push_back({{corners[1], corners[2], id}, {twins[1], 4 * third + 2, 4 * first + 1}});
  triangles_.push_back({{corners[2], corners[0], id}, {twins[2], 4 * first + 2, 4 * second + 1}});
  link(4 * second, twins[1]);
  link(4 * third, twins[2]);
  for (const uint32_t triangle : {first, second, third}) doubtful_.push_back(triangle);
  while (!doubtful_.empty()) {
    const uint32_t triangle = doubtful_.back();
    doubtful_.pop_back();
    if (changed != nullptr) changed->push_back(triangle);
    legalise(triangle);
  }
}

void Delaunay::legalise(uint32_t triangle) {
  while (triangles_[triangle].twins[0] != kNoTwin) {
    const Triangle own = triangles_[triangle];
    const uint32_t beyond = own.twins[0] / 4, side = own.twins[0] % 4;
    const Triangle other = triangles_[beyond];
    const auto [a, b, p] = own.corners;
    const uint32_t far = other.corners[kLastCorner[side]];
    if (!is_in_circle(vertices_[b], vertices_[a], vertices_[far], vertices_[p])) return;
    const uint32_t from_a = other.twins[kNextCorner[side]], to_b = other.twins[kLastCorner[side]];
    triangles_[triangle] = {{a, far, p}, {from_a, 4 * beyond + 2, own.twins[2]}};
    triangles_[beyond] = {{far, b, p}, {to_b, own.twins[1], 4 * triangle + 1}};
    link(4 * triangle, from_a);
    link(4 * beyond, to_b);
    link(4 * beyond + 1, own.twins[1]);
    doubtful_.push_back(beyond);
  }
}

}  // namespace underfoot::cloud
