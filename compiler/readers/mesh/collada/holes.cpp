#include "compiler/readers/mesh/collada/holes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "compiler/readers/mesh/model.hpp"
#include "compiler/readers/mesh/transform3.hpp"

namespace underfoot::mesh::collada {
namespace {

/// The polygon's plane, seen from its front.
class FrontView {
 public:
  FrontView(const std::vector<Vec3>& vertices, const Ring& rim) : vertices_(vertices) {
    const Vec3 n = normal(rim);
    const double most = std::max({std::abs(n.x), std::abs(n.y), std::abs(n.z)});
    // Along an axis, corners that are in line in the file stay exactly in line.
    toward_ = std::abs(n.z) == most   ? Vec3{0, 0, std::copysign(1, n.z)}
              : std::abs(n.y) == most ? Vec3{0, std::copysign(1, n.y), 0}
                                      : Vec3{std::copysign(1, n.x), 0, 0};
    right_ = toward_.x == 0 ? Vec3{1, 0, 0} : Vec3{0, 1, 0};
  }

  bool is_counter_clockwise(const Ring& ring) const { return dot(normal(ring), toward_) > 0; }
  double rightness(uint32_t a) const { return dot(vertices_[a], right_); }
  double distance_squared(uint32_t a, uint32_t b) const { return dot(to(a, b), to(a, b)); }

  /// Whether a line from a corner of `ring` to `target` sets off on the ring's left.
  bool opens_to(const Ring& ring, size_t corner, uint32_t target) const {
    const uint32_t before = ring[(corner + ring.size() - 1) % ring.size()], at = ring[corner];
    const uint32_t after = ring[(corner + 1) % ring.size()];
    const bool first = side(before, at, target) > 0, second = side(at, after, target) > 0;
    return side(before, at, after) > 0 ? first && second : first || second;
  }

  /// Whether `ring` crosses or touches the line from `a` to `b` between its ends.
  bool blocks(const Ring& ring, uint32_t a, uint32_t b) const {
    for (size_t i = 0; i < ring.size(); ++i) {
      const uint32_t c = ring[i], d = ring[(i + 1) % ring.size()];
      if (side(a, b, c) == 0 && dot(to(c, a), to(c, b)) < 0) return true;
      if (side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0) return true;
    }
    return false;
  }

 private:
  Vec3 to(uint32_t a, uint32_t b) const { return vertices_[b] - vertices_[a]; }
  double side(uint32_t a, uint32_t b, uint32_t c) const {
    return dot(cross(to(a, b), to(a, c)), toward_);
  }
  Vec3 normal(const Ring& ring) const {
    Vec3 n;
    for (size_t i = 2; i < ring.size(); ++i)
      n = stepped(n, cross(to(ring[0], ring[i - 1]), to(ring[0], ring[i])));
    return n;
  }

  const std::vector<Vec3>& vertices_;
  Vec3 toward_, right_;
};

/// Joins the first of `holes`, at its first corner, to the nearest corner of `ring` in its sight.
bool join_first(const FrontView& view, Ring& ring, std::span<const Ring> holes) {
  const Ring& hole = holes[0];
  for (size_t i = 0; i < hole.size(); ++i) {
    const uint32_t a = hole[i], b = hole[(i + 1) % hole.size()];
    if (view.blocks(ring, a, b)) return false;
  }
  std::vector<size_t> order(ring.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    return view.distance_squared(ring[a], hole[0]) < view.distance_squared(ring[b], hole[0]);
  });
  for (const size_t corner : order) {
    const uint32_t from = ring[corner];
    const auto blocks = [&](const Ring& other) { return view.blocks(other, from, hole[0]); };
    if (!view.opens_to(ring, corner, hole[0]) || !view.opens_to(hole, 0, from) || blocks(ring) ||
        std::any_of(holes.begin(), holes.end(), blocks)) {
      continue;
    }
    Ring detour = hole;
    detour.insert(detour.end(), {hole[0], from});
    ring.insert(ring.begin() + static_cast<ptrdiff_t>(corner) + 1, detour.begin(), detour.end());
    return true;
  }
  return false;
}

}  // namespace

std::optional<Ring> join_holes(const std::vector<Vec3>& vertices, Ring rim,
                               std::vector<Ring> holes) {
  // A corner that is written twice in a row has no sides to tell the inside by.
  const auto drop_repeats = [&](Ring& ring) {
    const auto same = [&](uint32_t a, uint32_t b) { return vertices[a] == vertices[b]; };
    ring.erase(std::unique(ring.begin(), ring.end(), same), ring.end());
    if (ring.size() > 1 && same(ring.front(), ring.back())) ring.pop_back();
  };
  drop_repeats(rim);
  std::for_each(holes.begin(), holes.end(), drop_repeats);
  std::erase_if(holes, [](const Ring& hole) { return hole.size() < 3; });
  size_t corners = rim.size();
  for (const Ring& hole : holes) corners += hole.size() + 2;
  if (corners > kMaxPolygonCorners) return std::nullopt;

  // Taken from the right, each hole's rightmost corner can see the ring past the holes that remain.
  const FrontView view(vertices, rim);
  const auto further_right = [&](uint32_t a, uint32_t b) {
    return view.rightness(a) > view.rightness(b);
  };
  for (Ring& hole : holes) {
    if (view.is_counter_clockwise(hole)) std::reverse(hole.begin(), hole.end());
    std::rotate(hole.begin(), std::min_element(hole.begin(), hole.end(), further_right),
                hole.end());
  }
  std::stable_sort(holes.begin(), holes.end(),
                   [&](const Ring& a, const Ring& b) { return further_right(a[0], b[0]); });
  for (size_t i = 0; i < holes.size(); ++i) {
    if (!join_first(view, rim, std::span(holes).subspan(i))) return std::nullopt;
  }
  return rim;
}

}  // namespace underfoot::mesh::collada
