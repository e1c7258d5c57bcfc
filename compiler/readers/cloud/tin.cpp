#include "compiler/readers/cloud/tin.hpp"

#include <numeric>

namespace underfoot::cloud {
namespace {

/// Triangles this many steps outside the box count as touching it, so that a rim along its side is
/// known.
constexpr int64_t kFringe = 2;
constexpr uint32_t kGroupTriangles = 32;

int64_t twice_area_of(Spot a, Spot b, Spot c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// A little larger than the circle through three vertices, so that rounding hides no point in it.
struct Disc {
  Point centre;
  double radius;

  Disc(const Vertex& a, const Vertex& b, const Vertex& c) {
    const int64_t bx = b.x - a.x, by = b.y - a.y, cx = c.x - a.x, cy = c.y - a.y;
    const __int128 to_b = bx * bx + by * by, to_c = cx * cx + cy * cy;
    const double divisor = 2 * static_cast<double>(twice_area(a, b, c));
    const Point offset{static_cast<double>(to_b * cy - to_c * by) / divisor,
                       static_cast<double>(to_c * bx - to_b * cx) / divisor};
    centre = {a.x + offset.x, a.y + offset.y};
    radius = std::sqrt(offset.x * offset.x + offset.y * offset.y) * (1 + 1e-14) + 1;
  }

  bool touches(const Box& box) const {
    const double x = std::max({0.0, box.xmin - centre.x, centre.x - box.xmax});
    const double y = std::max({0.0, box.ymin - centre.y, centre.y - box.ymax});
    return x * x + y * y <= radius * radius;
  }
  bool lies_in(const Box& box) const { return box.grown(-radius).contains(centre); }
};

/// Whether no side of the triangle, nor the radius of its circle, is longer than `most`.
bool is_no_larger_than(const Vertex& a, const Vertex& b, const Vertex& c, int64_t most) {
  const auto squared = [](const Vertex& from, const Vertex& to) {
    return int64_t{to.x - from.x} * (to.x - from.x) + int64_t{to.y - from.y} * (to.y - from.y);
  };
  const int64_t ab = squared(a, b), bc = squared(b, c), ca = squared(c, a);
  const int64_t shortest = std::min({ab, bc, ca}), longest = std::max({ab, bc, ca});
  const int64_t middle = ab + bc + ca - shortest - longest;
  const double limit = 2 * static_cast<double>(most) * static_cast<double>(twice_area(a, b, c));
  return longest <= most * most && static_cast<double>(shortest) * static_cast<double>(middle) *
                                           static_cast<double>(longest) <=
                                       limit * limit;
}

Box box_from(Spot origin, const SpotBox& box) {
  return Steps{1}.box({box.x0 - origin.x, box.y0 - origin.y, box.x1 - origin.x, box.y1 - origin.y});
}

}  // namespace

double Facet::height_at(Spot p) const {
  const auto& [a, b, c] = corners;
  const int64_t of_a = twice_area_of(p, b.at, c.at), of_b = twice_area_of(a.at, p, c.at),
                of_c = twice_area_of(a.at, b.at, p);
  const __int128 sum = __int128{of_a} * a.z + __int128{of_b} * b.z + __int128{of_c} * c.z;
  const auto narrow = static_cast<int64_t>(sum);
  // Both ways round alike, and the first is far quicker.
  return (narrow == sum ? static_cast<double>(narrow) : static_cast<double>(sum)) /
         static_cast<double>(of_a + of_b + of_c) * kHeightStep;
}

Point Facet::rise() const {
  const auto& [a, b, c] = corners;
  const int64_t to_b = int64_t{b.z} - a.z, to_c = int64_t{c.z} - a.z;
  const double scale = kHeightStep / static_cast<double>(twice_area_of(a.at, b.at, c.at));
  return {static_cast<double>(to_b * (c.at.y - a.at.y) - to_c * (b.at.y - a.at.y)) * scale,
          static_cast<double>(to_c * (b.at.x - a.at.x) - to_b * (c.at.x - a.at.x)) * scale};
}

// Water returns few pulses, so most triangles on it have corners on the shore.
bool Facet::is_water() const {
  return ((corners[0].kind | corners[1].kind | corners[2].kind) & kWater) != 0;
}

SpotBox Facet::box() const {
  return SpotBox::of(corners[0].at)
      .joined(SpotBox::of(corners[1].at))
      .joined(SpotBox::of(corners[2].at));
}

Tin::Tin(const TinInput& input, PointFinder& finder)
    : box_(input.box),
      origin_{std::midpoint(box_.x0, box_.x1), std::midpoint(box_.y0, box_.y1)},
      mesh_(static_cast<int32_t>(input.reach().longer_side()), input.points.size() * 33 / 32) {
  insert_all(input.points);
  add_points_in_circles(input, finder);
  find_covers(input.max_edge);
  find_borders();
  find_starts();
}

// A few points from all over go first, which keeps long thin triangles from forming.
void Tin::insert_all(std::span<const CloudPoint> points) {
  const HilbertOrder order(points);
  constexpr size_t kThinning = 16, kCoarsest = kThinning * kThinning * kThinning;
  for (size_t stride = kCoarsest; stride > 0; stride /= kThinning) {
    for (size_t rank = 0, turn = 0; rank < points.size(); rank += stride, ++turn) {
      if (stride == kCoarsest || turn % kThinning != 0)
        mesh_.insert(vertex_of(points[order.index(rank)]));
    }
  }
}

// A triangle is one of the whole cloud's if no point lies in its circle. So wherever a circle goes
// beyond the margin, the store is asked for a point in it, until there is none.
void Tin::add_points_in_circles(const TinInput& input, PointFinder& finder) {
  const SpotBox reach = input.reach(), given = box_.grown(input.margin);
  const Box known = box_from(origin_, given);
  std::vector<uint32_t> waiting(mesh_.triangles().size()), changed;
  std::iota(waiting.begin(), waiting.end(), 0);
  std::vector<uint8_t> is_waiting(waiting.size(), 1);
  while (!waiting.empty()) {
    const uint32_t triangle = waiting.back();
    waiting.pop_back();
    is_waiting[triangle] = 0;
    const Vertex a = mesh_.corner(triangle, 0), b = mesh_.corner(triangle, 1),
                 c = mesh_.corner(triangle, 2);
    // Most triangles are settled here, by a circle whose diameter is less than the margin.
    if (is_no_larger_than(a, b, c, std::max<int64_t>(0, input.margin / 2 - kFringe)) ||
        !touches_box(triangle))
      continue;
    const Disc disc(a, b, c);
    if (disc.lies_in(known)) continue;
    const Spot middle{origin_.x + (int64_t{a.x} + b.x + c.x) / 3,
                      origin_.y + (int64_t{a.y} + b.y + c.y) / 3};
    const std::optional<CloudPoint> inside = finder.nearest(
        box_.nearest(middle), input.kinds,
        [&](const SpotBox& box) {
          return box.touches(reach) && box.joined(given) != given &&
                 disc.touches(box_from(origin_, box.clipped(reach)));
        },
        [&](const CloudPoint& p) {
          return reach.contains(p.at) && is_in_circle(a, b, c, vertex_of(p));
        });
    if (!inside) continue;
    changed.clear();
    mesh_.insert(vertex_of(*inside), &changed);
    is_waiting.resize(mesh_.triangles().size());
    for (const uint32_t one : changed) {
      if (std::exchange(is_waiting[one], 1) == 0) waiting.push_back(one);
    }
  }
}

Facet Tin::facet_of(uint32_t triangle, size_t first) const {
  return {{point_of(mesh_.corner(triangle, first)),
           point_of(mesh_.corner(triangle, (first + 1) % 3)),
           point_of(mesh_.corner(triangle, (first + 2) % 3))}};
}

bool Tin::touches_box(uint32_t triangle) const {
  const SpotBox box = box_.grown(kFringe);
  if (box.contains(point_of(mesh_.corner(triangle, 0)).at)) return true;
  const Facet facet = facet_of(triangle);
  if (!facet.box().touches(box)) return false;
  for (size_t k = 0; k < 3; ++k) {
    const Spot from = facet.corners[k].at, to = facet.corners[(k + 1) % 3].at;
    const Spot leftmost{to.y > from.y ? box.x0 : box.x1, to.x > from.x ? box.y1 : box.y0};
    if (twice_area_of(from, to, leftmost) < 0) return false;
  }
  return true;
}

void Tin::find_covers(int64_t max_edge) {
  covers_.assign(mesh_.triangles().size(), Cover::away);
  std::vector<Extent> groups((covers_.size() + kGroupTriangles - 1) / kGroupTriangles);
  for (uint32_t triangle = 0; triangle < covers_.size(); ++triangle) {
    if (!touches_box(triangle)) continue;
    const Facet facet = facet_of(triangle);
    const bool is_kept = is_no_larger_than(mesh_.corner(triangle, 0), mesh_.corner(triangle, 1),
                                           mesh_.corner(triangle, 2), max_edge);
    covers_[triangle] = !is_kept ? Cover::none : facet.is_water() ? Cover::water : Cover::land;
    groups[triangle / kGroupTriangles].add({facet.box(), kAnyKind});
  }
  groups_ = BoxTree(std::move(groups));
}

void Tin::find_borders() {
  for (uint32_t triangle = 0; triangle < covers_.size(); ++triangle) {
    for (size_t side = 0; side < 3 && is_surface(triangle); ++side) {
      const Cover beyond = covers_[mesh_.triangles()[triangle].twins[side] / 4];
      if (beyond != Cover::away && beyond < covers_[triangle])
        borders_.push_back({facet_of(triangle, side), beyond == Cover::none});
    }
  }
}

void Tin::find_starts() {
  const auto columns = [&] { return (box_.longer_side() >> start_shift_) + 1; };
  while (columns() > 1 && std::cmp_greater(columns() * columns(), covers_.size())) ++start_shift_;
  start_columns_ = columns();
  constexpr uint32_t kUnknown = UINT32_MAX;
  starts_.assign(start_columns_ * start_columns_, kUnknown);
  uint32_t last = 0;
  for (uint32_t triangle = 0; triangle < covers_.size(); ++triangle) {
    // The last corner is the newest, and a vertex keeps that place in some of its triangles.
    const Spot p = point_of(mesh_.corner(triangle, 2)).at;
    if (!box_.contains(p)) continue;
    starts_[((p.y - box_.y0) >> start_shift_) * start_columns_ +
            ((p.x - box_.x0) >> start_shift_)] = triangle;
  }
  for (size_t k = 0; k < starts_.size(); ++k) {
    const int64_t column = static_cast<int64_t>(k) % start_columns_,
                  row = static_cast<int64_t>(k) / start_columns_;
    if (column == 0 && row > 0) last = starts_[k - start_columns_];
    if (starts_[k] == kUnknown) {
      const Spot middle{box_.x0 + ((2 * column + 1) << start_shift_) / 2,
                        box_.y0 + ((2 * row + 1) << start_shift_) / 2};
      starts_[k] = mesh_.locate(vertex_of({box_.nearest(middle)}), last);
    }
    last = starts_[k];
  }
}

Tin::Found Tin::find(Spot p) const {
  const Vertex at = vertex_of({p});
  const uint32_t triangle =
      mesh_.locate(at, starts_[((p.y - box_.y0) >> start_shift_) * start_columns_ +
                               ((p.x - box_.x0) >> start_shift_)]);
  if (is_surface(triangle)) return {facet_of(triangle)};
  bool is_near_side = false;
  for (size_t k = 0; k < 3; ++k) {
    const Vertex &from = mesh_.corner(triangle, k), &to = mesh_.corner(triangle, (k + 1) % 3);
    is_near_side |=
        twice_area(from, to, at) <= int64_t{std::abs(to.x - from.x)} + std::abs(to.y - from.y);
  }
  return {std::nullopt, is_near_side};
}

template <class Visit>
void Tin::for_each_triangle(const SpotBox& area, Visit&& visit) const {
  groups_.search(
      origin_, [&](const Extent& group) { return group.box.touches(area); },
      [&](size_t group) {
        const size_t end = std::min(covers_.size(), (group + 1) * kGroupTriangles);
        for (auto triangle = uint32_t(group * kGroupTriangles); triangle < end; ++triangle) {
          if (covers_[triangle] == Cover::away) continue;
          const Facet facet = facet_of(triangle);
          if (facet.box().touches(area)) visit(triangle, facet);
        }
      });
}

void Tin::add_facets(const SpotBox& area, std::vector<Facet>& out) const {
  for_each_triangle(area, [&](uint32_t triangle, const Facet& facet) {
    if (!is_surface(triangle)) return;
    const auto first = std::ranges::min_element(facet.corners, {}, &CloudPoint::at);
    out.push_back(facet_of(triangle, first - facet.corners.begin()));
  });
}

void Tin::add_edges(const SpotBox& area, std::vector<std::array<CloudPoint, 2>>& out) const {
  for_each_triangle(area, [&](uint32_t triangle, const Facet& facet) {
    for (size_t side = 0; side < 3 && is_surface(triangle); ++side) {
      const CloudPoint &from = facet.corners[side], &to = facet.corners[(side + 1) % 3];
      if (from.at < to.at || !is_surface(mesh_.triangles()[triangle].twins[side] / 4))
        out.push_back({from, to});
    }
  });
}

void Tin::add_vertices(const SpotBox& area, std::vector<Spot>& out) const {
  const SpotBox both = area.clipped(box_);
  for_each_triangle(both, [&](uint32_t triangle, const Facet& facet) {
    for (size_t k = 0; k < 3; ++k) {
      // Of the triangles around a vertex, just one holds it.
      const Vertex& own = mesh_.corner(triangle, k);
      if (both.contains(facet.corners[k].at) &&
          is_left_of(own, mesh_.corner(triangle, (k + 1) % 3), own) &&
          is_left_of(mesh_.corner(triangle, (k + 2) % 3), own, own))
        out.push_back(facet.corners[k].at);
    }
  });
}

size_t Tin::bytes() const {
  return sizeof(Tin) + mesh_.bytes() + covers_.size() + borders_.capacity() * sizeof(Border) +
         groups_.leaves().size() * sizeof(Extent) * 6 / 5 + starts_.size() * sizeof(uint32_t);
}

}  // namespace underfoot::cloud
