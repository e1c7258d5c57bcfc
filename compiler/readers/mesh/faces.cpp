#include "compiler/readers/mesh/faces.hpp"

#include <algorithm>
#include <bit>

#include "compiler/source/cracks.hpp"

namespace underfoot::mesh {
namespace {

/// The cosine of the angle beyond which two rims are on opposite sides of a point.
constexpr double kOpposite = -0.5;
/// A kerb's face that is steeper than this (80 degrees) is a step at half its height. As a slope,
/// the finest cells that the scanner makes would not hold its creases.
constexpr double kSheerGradient = 5.67;
constexpr double kSameFloor = 0.005;

void insert_by_height(std::vector<Hit>& hits, const Hit& hit) {
  hits.push_back(hit);
  for (size_t i = hits.size() - 1; i > 0 && hits[i - 1].z > hits[i].z; --i) {
    std::swap(hits[i - 1], hits[i]);
  }
}

/// Two faces compute the same products for an edge that they share, so no point falls between them.
inline bool find_height(const Face& face, Point p, double& z) {
  const auto& [a, b, c] = face.corners;
  const double ax = a.x - p.x, ay = a.y - p.y, bx = b.x - p.x, by = b.y - p.y;
  const double cx = c.x - p.x, cy = c.y - p.y;
  const double of_a = bx * cy - by * cx, of_b = cx * ay - cy * ax, of_c = ax * by - ay * bx;
  const double whole = of_a + of_b + of_c;
  if (std::min(of_a, std::min(of_b, of_c)) < 0 || whole == 0) return false;
  z = a.z + (of_b * (b.z - a.z) + of_c * (c.z - a.z)) / whole;
  return true;
}

/// Whether a hit other than a slab's underside is already there for a surface at `z`.
bool is_filled(const std::vector<Hit>& hits, const Face& face, double z, double within) {
  return std::any_of(hits.begin(), hits.end(), [&](const Hit& hit) {
    return hit.gentle && hit.face->up == face.up && std::abs(hit.z - z) <= within;
  });
}

/// Calls `visit(from, to)` with the part in `box` of each crease of `face`.
template <class Visit>
void for_each_crease(const Face& face, const Box& box, Visit&& visit) {
  for (int side = 0; side < 3; ++side) {
    if ((face.creases >> side & 1) == 0) continue;
    const Point a = face.corner(side), b = face.corner(side + 1);
    const Interval part = clip_segment(a, b, box);
    if (part.empty()) continue;
    const auto at = [&](double t) {
      return t == 1 ? b : Point{a.x + t * (b.x - a.x), a.y + t * (b.y - a.y)};
    };
    visit(at(part.low), at(part.high));
  }
}

}  // namespace

Faces::Faces(std::vector<Face> faces) : faces_(std::move(faces)) {
  classify_edges(faces_);
  for (uint32_t i = 0; i < faces_.size(); ++i) {
    for (int side = 0; side < 3; ++side) {
      if ((faces_[i].rims >> side & 1) != 0) rims_.push_back({i, side});
    }
  }
  const auto face_hull = [&](uint32_t id) { return faces_[id].hull(); };
  const auto rim_hull = [&](uint32_t id) {
    const Face& face = faces_[rims_[id].face];
    return Hull{{face.corner(rims_[id].side), face.corner(rims_[id].side + 1)}, 2};
  };
  face_index_ = HullIndex(faces_.size(), face_hull, 0);
  rim_index_ = HullIndex(rims_.size(), rim_hull, kCrackWidth);
}

void Faces::find_hits(Point p, std::vector<Hit>& hits) const {
  hits.clear();
  for (const uint32_t id : face_index_.at(p)) {
    const Face& face = faces_[id];
    if (double z = 0; find_height(face, p, z)) {
      insert_by_height(hits, face.steep ? steep_hit(face, p, z) : Hit{z, &face, true});
    }
  }
  if (const auto rims = rim_index_.at(p); !rims.empty()) close_cracks(p, rims, hits);
}

std::optional<Faces::RimPoint> Faces::nearest_on_rim(uint32_t rim, Point p, double reach) const {
  const Face& face = faces_[rims_[rim].face];
  const int side = rims_[rim].side;
  const Vec3& a = face.corners[side];
  const Vec3 edge = face.corners[side == 2 ? 0 : side + 1] - a;
  const double x = p.x - a.x, y = p.y - a.y, length_squared = edge.x * edge.x + edge.y * edge.y;
  const double inward = edge.x * y - edge.y * x;
  const double limit = inward > 0 ? kRimTolerance : reach;
  if (inward * inward > limit * limit * length_squared) return std::nullopt;
  const double t = std::clamp((x * edge.x + y * edge.y) / length_squared, 0.0, 1.0);
  const Point away{x - t * edge.x, y - t * edge.y};
  const double distance = std::sqrt(away.x * away.x + away.y * away.y);
  if (!(distance <= reach)) return std::nullopt;
  const double per_metre = distance > 0 ? 1 / distance : 0;
  return RimPoint{&face, a.z + t * edge.z, distance, {away.x * per_metre, away.y * per_metre}};
}

Hit Faces::RimPoint::carried_on() const {
  return {z + (face->dzdx * direction.x + face->dzdy * direction.y) * distance, face, true};
}

void Faces::close_cracks(Point p, std::span<const uint32_t> rims, std::vector<Hit>& hits) const {
  thread_local std::vector<RimPoint> rim_points;
  rim_points.clear();
  for (const uint32_t rim : rims) {
    if (const auto near = nearest_on_rim(rim, p, kCrackWidth)) rim_points.push_back(*near);
  }
  std::sort(rim_points.begin(), rim_points.end(), [](const RimPoint& a, const RimPoint& b) {
    return a.distance != b.distance ? a.distance < b.distance : a.face < b.face;
  });
  for (const RimPoint& near : rim_points) {
    const auto faces_it = [&](const RimPoint& other) {
      return near.direction.x * other.direction.x + near.direction.y * other.direction.y <
                 kOpposite &&
             near.distance + other.distance <= kCrackWidth + kRimTolerance &&
             std::abs(near.z - other.z) <= kKerbHeight;
    };
    const bool on_rim = near.distance <= kRimTolerance;
    if (is_filled(hits, *near.face, near.z, on_rim ? kRimTolerance : kKerbHeight)) continue;
    if (!on_rim && std::none_of(rim_points.begin(), rim_points.end(), faces_it)) continue;
    insert_by_height(hits, near.carried_on());
  }
}

// Without its face, a sloping kerb would be a slot that a wheel drops through.
Hit Faces::steep_hit(const Face& face, Point p, double z) const {
  std::optional<RimPoint> below, above;
  rim_index_.any_in(Box{p.x, p.y, p.x, p.y}.grown(kKerbWidth), [&](uint32_t rim) {
    const auto near = nearest_on_rim(rim, p, kKerbWidth);
    if (near && std::abs(near->z - z) <= kKerbHeight) {
      auto& nearest = near->z < z ? below : above;
      if (!nearest || near->distance < nearest->distance) nearest = near;
    }
    return false;
  });
  // The lower rim then belongs to something that stands on the floor, and the floor goes on.
  const auto runs_on = [&](uint32_t id) {
    double floor = 0;
    return !faces_[id].steep && find_height(faces_[id], p, floor) && floor <= z &&
           floor >= below->carried_on().z - kSameFloor;
  };
  if (const auto near = face_index_.at(p);
      below && std::any_of(near.begin(), near.end(), runs_on)) {
    return {z, &face, false};
  }
  if (!below || !above || above->z - below->z > kKerbHeight + kRimTolerance) {
    return {z, &face, false};
  }
  // A facet of a rounded profile keeps its shape.
  const auto [low, high] = std::minmax({face.corners[0].z, face.corners[1].z, face.corners[2].z});
  const bool is_whole_kerb = high - low >= 0.9 * (above->z - below->z);
  if (!is_whole_kerb || std::hypot(face.dzdx, face.dzdy) <= kSheerGradient) return {z, &face, true};
  return (z - below->z < above->z - z ? below : above)->carried_on();
}

void Faces::add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const {
  const std::vector<uint32_t> near = face_index_.in(box);
  size_t creases = 0;
  double length = 0;
  for (const uint32_t id : near) {
    for_each_crease(faces_[id], box, [&](Point a, Point b) {
      ++creases;
      length += std::abs(b.x - a.x) + std::abs(b.y - a.y);
    });
  }
  if (creases == 0 || limit == 0) return;

  // A crease gets its ends and its middle, however short it is. Long ones share some more, but
  // stay well under the limit, which callers take as a sign of thinning.
  const size_t stride = (3 * creases + limit - 1) / limit;
  const double spare = static_cast<double>(limit) / 8 - 3 * static_cast<double>(creases);
  const double step = std::max(length / std::max(spare, 1.0), (box.width() + box.height()) / 256);
  size_t count = 0;
  for (const uint32_t id : near) {
    for_each_crease(faces_[id], box, [&](Point a, Point b) {
      if (count++ % stride != 0) return;
      const double own = std::abs(b.x - a.x) + std::abs(b.y - a.y);
      const int pieces = 2 + (own > step ? static_cast<int>(own / step) : 0);
      for (int i = 0; i <= pieces; ++i) {
        const double t = static_cast<double>(i) / pieces;
        out.push_back({std::clamp(i == pieces ? b.x : a.x + t * (b.x - a.x), box.xmin, box.xmax),
                       std::clamp(i == pieces ? b.y : a.y + t * (b.y - a.y), box.ymin, box.ymax)});
      }
    });
  }
}

}  // namespace underfoot::mesh
