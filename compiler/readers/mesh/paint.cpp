#include "compiler/readers/mesh/paint.hpp"

#include <underfoot/underfoot.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <optional>

#include "format/convex.hpp"
#include "format/provenance.hpp"

namespace underfoot::mesh {
namespace {

/// In metres and square metres. Anything wider than a line or an arrow may be a road that floats
/// over its terrain.
constexpr double kWidestLine = 1.5, kLargestDecalArea = 100;
/// Paint may run a little over the road's rim, or over a joint.
constexpr double kLeastShareOverFloor = 0.7;
/// A hump or a ramp comes down to the road, so its least height is under this share of its
/// greatest.
constexpr double kLeastEvenness = 0.125;
/// The most by which the gradients of paint and its floor differ, on average.
constexpr double kMostTilt = 0.05;
/// In metres. Faces this near each other touch.
constexpr double kTouching = 3e-3;

/// Faces that are joined by their edges and look the same way.
struct Island {
  std::vector<uint32_t> faces;
  double area = 0, rim = 0;
  bool is_gentle = true, is_named_paint = true, is_named_ground = false;
  bool is_paint = false;

  bool is_narrow() const { return 2 * area <= kWidestLine * rim; }
  bool is_small() const { return is_narrow() || (area <= kLargestDecalArea && !is_named_ground); }
};

double length_of_side(const Face& face, int side) {
  const Point a = face.corner(side), b = face.corner(side + 1);
  return std::sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
}

/// How far the third corner lies above the line of an edge that passes within `reach` of `point`.
/// None if there is no such edge, upright ones apart.
std::optional<double> rise_from_edge(const Face& face, const Vec3& point, double reach) {
  for (size_t k = 0; k < 3; ++k) {
    const Vec3 &from = face.corners[k], &to = face.corners[(k + 1) % 3];
    const Vec3 way = to - from, level{way.x, way.y, 0};
    if (way.z * way.z >= dot(level, level)) continue;
    const auto share_at = [&](const Vec3& v) { return dot(v - from, level) / dot(level, level); };
    const Vec3 off = point - along(from, to, std::clamp(share_at(point), 0.0, 1.0));
    const Vec3& third = face.corners[(k + 2) % 3];
    if (dot(off, off) <= reach * reach) return third.z - along(from, to, share_at(third)).z;
  }
  return std::nullopt;
}

class PaintFinder {
 public:
  PaintFinder(const Faces& faces, std::span<const NamedAs> names, const StandingRules& rules)
      : faces_(faces), all_(faces.all()), names_(names), rules_(rules) {
    find_islands();
  }

  /// Whether it found any.
  bool find() {
    for (Island& island : islands_) {
      island.is_paint = island.is_gentle && (island.is_small() || island.is_named_paint) &&
                        floats_over_floor(island);
    }
    if (std::ranges::none_of(islands_, &Island::is_paint)) return false;
    keep_those_with_sides();
    // A line may lie on a crossing that is paint too, and is then judged by the road under both.
    paint_is_no_floor_ = true;
    for (Island& island : islands_) island.is_paint = island.is_paint && floats_over_floor(island);
    return std::ranges::any_of(islands_, &Island::is_paint);
  }

  /// Returns which faces it took, and appends what stands in for them to `lowered`.
  std::vector<bool> take(Paint& paint, std::vector<Face>& lowered) {
    std::vector<bool> taken(all_.size());
    for (uint32_t id = 0; id < all_.size(); ++id) {
      const Face& face = all_[id];
      if (!island_of(face).is_paint) continue;
      const Point middle = face.at(1.0 / 3, 1.0 / 3);
      const Face* floor = floor_under(face, middle);
      if (floor == nullptr) continue;
      const double gap = face.plane.height_at(middle) - floor->plane.height_at(middle);
      // A marking's name gives asphalt only for want of anything under it.
      const bool has_own_material =
          face.material != kNoMaterial && names_[id] != NamedAs::nameless_road &&
          !(names_[id] == NamedAs::paint && face.material == UF_MATERIAL_ASPHALT);
      if (has_own_material && gap <= kLeastTolerance) continue;
      taken[id] = true;
      paint.as_modelled.push_back(
          {.corners = face.corners, .material = face.material, .is_paint = true});
      paint.area += gap > kLeastTolerance ? face.area() : 0;
      paint.highest = std::max(paint.highest, gap);
      if (has_own_material) lay_on_floors(face, lowered);
    }
    return taken;
  }

 private:
  void find_islands() {
    // Walls join nothing. There are many, so they all share the first island.
    islands_.push_back({.faces = {}, .is_gentle = false});
    for (const Face& face : all_) island_of_.push_back(face.wall ? 0 : kNoFace);
    for (uint32_t seed = 0; seed < all_.size(); ++seed) {
      if (island_of_[seed] != kNoFace) continue;
      island_of_[seed] = static_cast<uint32_t>(islands_.size());
      Island& island = islands_.emplace_back(Island{{seed}});
      for (size_t k = 0; k < island.faces.size(); ++k) {
        const uint32_t id = island.faces[k];
        island.area += all_[id].area();
        island.is_gentle &= !all_[id].steep;
        island.is_named_paint &= names_[id] == NamedAs::paint;
        island.is_named_ground |= names_[id] == NamedAs::ground;
        for (int side = 0; side < 3; ++side) {
          const uint32_t next = all_[id].across[side];
          if (next == kNoFace) {
            island.rim += length_of_side(all_[id], side);
          } else if (island_of_[next] == kNoFace) {
            island_of_[next] = island_of_[seed];
            island.faces.push_back(next);
          }
        }
      }
    }
  }

  const Island& island_of(const Face& face) const {
    return islands_[island_of_[&face - all_.data()]];
  }

  /// Whether `floor` can bear `face` at a point that both hold. Of two faces in one plane, that of
  /// the larger island is the floor.
  bool bears(const Face& floor, const Face& face, Point p) const {
    const Island &own = island_of(face), &other = island_of(floor);
    if (floor.steep || floor.up == rules_.inside_out || (paint_is_no_floor_ && other.is_paint))
      return false;
    const double gap = face.plane.height_at(p) - floor.plane.height_at(p);
    return gap > kLeastTolerance ? gap <= kHighestPaint
                                 : gap >= -kLeastTolerance / 2 && other.area > 2 * own.area;
  }

  /// The highest, or null.
  const Face* floor_under(const Face& face, Point p) {
    faces_.find_hits(p, hits_);
    for (size_t k = hits_.size(); k-- > 0;) {
      if (hits_[k].crack == nullptr && bears(*hits_[k].face, face, p)) return hits_[k].face;
    }
    return nullptr;
  }

  bool floats_over_floor(const Island& island) {
    // The middles of a face's quarters stand for its area. Its corners and the middles of its sides
    // show where it comes down.
    constexpr double kSixth = 1.0 / 6, kIn = 0.01, kHalf = (1 - kIn) / 2;
    constexpr size_t kQuarters = 4;
    constexpr Point kPlaces[] = {{2 * kSixth, 2 * kSixth},
                                 {kSixth, kSixth},
                                 {4 * kSixth, kSixth},
                                 {kSixth, 4 * kSixth},
                                 {kIn, kIn},
                                 {1 - 2 * kIn, kIn},
                                 {kIn, 1 - 2 * kIn},
                                 {kHalf, kIn},
                                 {kIn, kHalf},
                                 {kHalf, kHalf}};
    double bare = 0, tilt = 0;
    Interval gaps;
    for (const uint32_t id : island.faces) {
      const Face& face = all_[id];
      for (size_t k = 0; k < std::size(kPlaces); ++k) {
        const double share = k < kQuarters ? face.area() / island.area / kQuarters : 0;
        const Point p = face.at(kPlaces[k].x, kPlaces[k].y);
        const Face* floor = floor_under(face, p);
        if (floor == nullptr) {
          bare += share;
          if (bare > 1 - kLeastShareOverFloor || is_buried(face, p)) return false;
          continue;
        }
        if (!island.is_small() && floor->material != UF_MATERIAL_ASPHALT &&
            floor->material != UF_MATERIAL_CONCRETE)
          return false;
        gaps.widen(face.plane.height_at(p) - floor->plane.height_at(p));
        tilt += share * (std::abs(face.plane.dzdx - floor->plane.dzdx) +
                         std::abs(face.plane.dzdy - floor->plane.dzdy));
      }
    }
    return tilt <= kMostTilt &&
           (gaps.high <= kLeastTolerance || gaps.low >= kLeastEvenness * gaps.high);
  }

  /// Whether the face has dipped just under another at `p`, whose hits are in hand. So does the
  /// foot of a hump that is pushed into the road.
  bool is_buried(const Face& face, Point p) const {
    return std::ranges::any_of(hits_, [&](const Hit& hit) {
      const double depth = hit.z - face.plane.height_at(p);
      return depth > kLeastTolerance / 2 && depth <= kHighestPaint &&
             !island_of(*hit.face).is_paint;
    });
  }

  /// Sides are found by where they lie, because they need not share a corner with their top. What
  /// touches something with a side is a part of that.
  void keep_those_with_sides() {
    boost::disjoint_sets_with_storage<> bodies(islands_.size());
    for (const Island& island : islands_) {
      for (const uint32_t id : island.is_paint ? island.faces : std::span<const uint32_t>()) {
        for (int side = 0; side < 3; ++side) {
          if (all_[id].across[side] != kNoFace) continue;
          for (const uint32_t other : faces_beyond(all_[id], side))
            bodies.union_set(island_of_[id], island_of_[other]);
        }
      }
    }
    std::vector<bool> is_solid(islands_.size());
    for (size_t k = 0; k < islands_.size(); ++k) {
      if (!islands_[k].is_paint) is_solid[bodies.find_set(k)] = true;
    }
    for (size_t k = 0; k < islands_.size(); ++k)
      islands_[k].is_paint &= !is_solid[bodies.find_set(k)];
  }

  /// The faces that lead on from the middle of a rim.
  std::vector<uint32_t> faces_beyond(const Face& face, int side) {
    const Vec3 middle = along(face.corners[side], face.corners[(side + 1) % 3], 0.5);
    const Face* floor = floor_under(face, along(middle.plan(), face.corner(side + 2), 0.01));
    const double gap =
        floor == nullptr ? kHighestPaint : middle.z - floor->plane.height_at(middle.plan());
    const double reach = std::clamp(gap / 2, kLeastTolerance / 2, kTouching);
    std::vector<uint32_t> beyond, falling, rising;
    for (const uint32_t id :
         faces_.near(Box{middle.x, middle.y, middle.x, middle.y}.grown(reach))) {
      const std::optional<double> rise = rise_from_edge(all_[id], middle, reach);
      if (!rise) continue;
      if (all_[id].steep) {
        (*rise < 0 ? falling : rising).push_back(id);
      } else if (gap > kLeastTolerance) {
        beyond.push_back(id);
      }
    }
    // A wall that goes on both up and down is one that the paint merely runs up to. One that only
    // rises is a side of an underside.
    if (rising.empty()) beyond.insert(beyond.end(), falling.begin(), falling.end());
    if (falling.empty() && face.up == rules_.inside_out)
      beyond.insert(beyond.end(), rising.begin(), rising.end());
    return beyond;
  }

  void lay_on_floors(const Face& face, std::vector<Face>& lowered) {
    const size_t first = lowered.size();
    bool differs = false;
    for (const uint32_t id : faces_.near(face.hull(), 0)) {
      const Face& floor = all_[id];
      Outline part{face.corner(0), face.corner(1), face.corner(2)};
      for (int side = 0; side < 3; ++side) {
        const Point a = floor.corner(side), b = floor.corner(side + 1);
        part = part_where(
            part, [&](Point p) { return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x); });
      }
      if (part.empty() || !bears(floor, face, middle_of(part))) continue;
      differs |= floor.material != face.material;
      const auto on_floor = [&](Point p) { return Vec3{p.x, p.y, floor.plane.height_at(p)}; };
      for (size_t k = 2; k < part.size(); ++k) {
        Face piece{{on_floor(part[0]), on_floor(part[k - 1]), on_floor(part[k])}, floor.plane};
        piece.material = face.material;
        piece.up = floor.up;
        if (piece.area() > kLeastTolerance * kLeastTolerance / 100) lowered.push_back(piece);
      }
    }
    if (!differs) lowered.resize(first);
  }

  const Faces& faces_;
  std::span<const Face> all_;
  std::span<const NamedAs> names_;
  const StandingRules& rules_;
  std::vector<Island> islands_;
  std::vector<uint32_t> island_of_;
  bool paint_is_no_floor_ = false;
  std::vector<Hit> hits_;
};

}  // namespace

Paint lower_paint(Faces& faces, std::span<const NamedAs> names, const StandingRules& rules) {
  Paint paint;
  std::vector<Face> lowered;
  std::vector<bool> taken;
  if (PaintFinder finder(faces, names, rules); finder.find()) taken = finder.take(paint, lowered);
  if (paint.as_modelled.empty()) return paint;
  std::vector<Face> rest = std::move(faces).release();
  size_t count = 0;
  for (size_t id = 0; id < rest.size(); ++id) {
    rest[id].across = {kNoFace, kNoFace, kNoFace};
    if (!taken[id]) rest[count++] = rest[id];
  }
  rest.resize(count);
  // Of faces in one plane, the last shows.
  rest.insert(rest.end(), lowered.begin(), lowered.end());
  faces = Faces(std::move(rest));
  return paint;
}

}  // namespace underfoot::mesh
