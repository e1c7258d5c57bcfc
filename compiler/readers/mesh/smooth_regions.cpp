#include "compiler/readers/mesh/smooth_regions.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/geo/nearest_segment.hpp"
#include "format/convex.hpp"
#include "format/provenance.hpp"

namespace underfoot::mesh {
namespace {

/// The change of gradient across a gentle crease: about 10 degrees.
constexpr double kGentleCrease = 0.18;
/// On a linear surface, a region of fewer faces is smaller as planes.
constexpr size_t kLeastScanFaces = 10'000;
/// In square metres. A smaller region is a detail of some object, and not ground to drive on.
constexpr double kLeastRegionArea = 1;
/// Regions that lie over or beside one another need a sheet each. Beyond so many, they stay planes.
constexpr int kMostRegionsTogether = 6;

/// In metres. A face this long and this narrow is a sliver. As planes, slivers cost by their
/// length, because each crosses many cells.
constexpr double kLeastSliverLength = 8, kMostSliverWidth = 0.25;
/// Slivers go on posts once their lengths add up to this.
constexpr double kLongSlivers = 200'000;
constexpr size_t kLeastSlivers = 256;  ///< In one region.
/// The change of gradient in a metre, across slivers that posts hold cheaply.
constexpr double kGentleCurvature = 0.2;
/// Over this width, such a curve strays from its chord by less than a tenth of a millimetre.
constexpr double kLandmarkWidth = 0.05;

double length_of(const Face& face) {
  const Box box = face.hull().box();
  return std::max(box.width(), box.height());
}

double width_of(const Face& face) {
  return 2 * face.area() / length_of(face);
}

bool is_sliver(const Face& face) {
  return !face.steep && length_of(face) >= kLeastSliverLength && width_of(face) <= kMostSliverWidth;
}

using FaceList = std::vector<uint32_t>;

/// An edge at which a region ends.
struct RegionBorder {
  const Face* face;
  Point from, to;
  bool goes_on;  ///< Across a gentle crease, into a face of another region or of none.
};

class RegionFinder {
 public:
  RegionFinder(const Faces& faces, const StandingRules& rules, double tolerance, bool of_slivers)
      : faces_(faces),
        all_(faces.all()),
        rules_(rules),
        tolerance_(tolerance),
        of_slivers_(of_slivers),
        seed_of_(all_.size(), kNoFace) {}

  /// Those that are not one plane, unless they are of slivers.
  std::vector<FaceList> find(size_t least_faces) {
    std::vector<FaceList> regions;
    for (uint32_t seed = 0; seed < all_.size(); ++seed) {
      if (seed_of_[seed] != kNoFace || all_[seed].steep || all_[seed].up == rules_.inside_out ||
          !fits(seed, seed))
        continue;
      FaceList region = grow(seed);
      double area = 0;
      bool bends = false;
      for (const uint32_t id : region) {
        area += all_[id].area();
        for (const uint32_t next : all_[id].across)
          bends |= next != kNoFace && is_gentle(id, next) && all_[next].plane != all_[id].plane;
      }
      if ((bends || of_slivers_) && area >= kLeastRegionArea && region.size() >= least_faces)
        regions.push_back(std::move(region));
    }
    return regions;
  }

  std::vector<RegionBorder> borders_of(const FaceList& region) const {
    std::vector<RegionBorder> borders;
    for (const uint32_t id : region) {
      const Face& face = all_[id];
      for (int side = 0; side < 3; ++side) {
        const uint32_t next = face.across[side];
        if (next != kNoFace && seed_of_[next] == seed_of_[id]) continue;
        borders.push_back({&face, face.corner(side), face.corner(side + 1),
                           next != kNoFace && is_gentle(id, next)});
      }
    }
    return borders;
  }

 private:
  /// A sharper crease is gentle too if one of its faces is so small that the tolerance covers it.
  bool is_gentle(uint32_t one, uint32_t other) const {
    const Face &a = all_[one], &b = all_[other];
    const double bend = std::hypot(a.plane.dzdx - b.plane.dzdx, a.plane.dzdy - b.plane.dzdy);
    // The slack is for the rounding of a file's coordinates.
    if (of_slivers_)
      return is_sliver(b) && bend <= kGentleCurvature * width_of(b) + 2e-5 / width_of(b);
    return !b.steep &&
           (bend <= kGentleCrease || bend * std::min(length_of(a), length_of(b)) <= tolerance_);
  }

  FaceList grow(uint32_t seed) {
    FaceList region{seed};
    seed_of_[seed] = seed;
    for (size_t k = 0; k < region.size(); ++k) {
      for (const uint32_t next : all_[region[k]].across) {
        if (next == kNoFace || seed_of_[next] != kNoFace || !is_gentle(region[k], next) ||
            !fits(next, seed))
          continue;
        seed_of_[next] = seed;
        region.push_back(next);
      }
    }
    return region;
  }

  /// False if the region would pass over itself, or hold a step or a sharp crease. Also false for a
  /// face that runs into another, because only planes can say exactly where each of them shows.
  bool fits(uint32_t id, uint32_t seed) const {
    const Face& face = all_[id];
    if (of_slivers_ && !is_sliver(face)) return false;
    for (const uint32_t next : face.across) {
      if (next != kNoFace && seed_of_[next] == seed && !is_gentle(id, next)) return false;
    }
    const Box reach = face.hull().box().grown(kLeastTolerance);
    return std::ranges::none_of(faces_.near(face.hull(), kLeastTolerance), [&](uint32_t other) {
      const Face& near = all_[other];
      if (other == id || near.wall || near.up != face.up || !reach.touches(near.hull().box()) ||
          lies_beyond(near, face))
        return false;
      const Interval touching =
          seed_of_[other] == seed ? gap_between(face, near, kTouch) : Interval{};
      const Interval overlapping = gap_between(face, near, -kTouch);
      return std::max(-touching.low, touching.high) > kLeastTolerance ||
             (overlapping.low < 2 * kLeastTolerance && overlapping.high > -2 * kLeastTolerance);
    });
  }

  /// Whether all of `other` lies clear of one side of `face`.
  static bool lies_beyond(const Face& other, const Face& face) {
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int side) {
      const Point a = face.corner(side), b = face.corner(side + 1);
      const double slack = kLeastTolerance * (std::abs(b.x - a.x) + std::abs(b.y - a.y));
      return std::ranges::all_of(other.corners, [&](const Vec3& p) {
        return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x) < -slack;
      });
    });
  }

  /// How far `face` lies above `other`, over the part of that which is within `margin` of it in
  /// plan.
  static Interval gap_between(const Face& face, const Face& other, double margin) {
    Outline both{other.corner(0), other.corner(1), other.corner(2)};
    for (int side = 0; side < 3; ++side) {
      const Point a = face.corner(side), b = face.corner(side + 1);
      const double slack = margin * std::hypot(b.x - a.x, b.y - a.y);
      both = part_where(both, [&](Point p) {
        return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x) + slack;
      });
    }
    Interval gap;
    for (const Point p : both) gap.widen(face.plane.height_at(p) - other.plane.height_at(p));
    return gap;
  }

  static constexpr double kTouch = kLeastTolerance / 10;

  const Faces& faces_;
  std::span<const Face> all_;
  const StandingRules& rules_;
  double tolerance_;
  bool of_slivers_;  ///< Regions are to have nothing else.
  FaceList seed_of_;
};

/// Colours the regions, the largest first, so that those which are near each other differ. Drops
/// those for which no colour is left.
void keep_those_that_sheets_can_hold(std::vector<FaceList>& regions, std::span<const Face> faces) {
  constexpr double kNear = 1;
  std::ranges::stable_sort(regions, std::greater{}, &FaceList::size);
  std::vector<Box> boxes(regions.size(), kNoBox);
  for (size_t k = 0; k < regions.size(); ++k) {
    for (const uint32_t id : regions[k])
      boxes[k] = boxes[k].joined(faces[id].hull().box().grown(kNear));
  }
  const HullIndex index(
      boxes.size(), [&](uint32_t k) { return Hull::of(boxes[k]); }, 0);
  std::vector<uint32_t> colours(regions.size());
  for (size_t k = 0; k < regions.size(); ++k) {
    uint32_t taken = 0;
    for (const uint32_t other : index.in(boxes[k]))
      taken |= boxes[other].touches(boxes[k]) ? colours[other] : 0;
    if (std::countr_one(taken) < kMostRegionsTogether) {
      colours[k] = 1U << std::countr_one(taken);
    } else {
      regions[k].clear();
    }
  }
  std::erase(regions, FaceList{});
}

bool has_long_slivers(std::span<const Face> faces) {
  double length = 0;
  for (const Face& face : faces) length += is_sliver(face) ? length_of(face) : 0;
  return length >= kLongSlivers;
}

/// A region grows from face to neighbour, so its list runs across the slivers. The stride is odd
/// because it grows both ways in turn.
void thin_landmarks(const FaceList& region, std::span<Face> faces) {
  for (size_t k = 0; k < region.size(); ++k) {
    Face& face = faces[region[k]];
    const size_t stride = static_cast<size_t>(kLandmarkWidth / width_of(face)) | 1;
    face.landmarks = k % stride == 0 ? Face::Landmarks::sparse : Face::Landmarks::none;
  }
}

class RegionField final : public Field {
 public:
  RegionField(const Faces& faces, std::vector<RegionBorder> borders)
      : faces_(faces), borders_(std::move(borders)), index_(segments_of(borders_)) {}

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    std::vector<Hit> hits;
    for (size_t k = 0; k < points.size(); ++k) {
      faces_.find_hits(points[k], hits);
      const auto own = std::ranges::find(hits, this, &Hit::field);
      heights[k] = own != hits.end() ? own->own_z : height_beyond(points[k], hits);
    }
  }

 private:
  static std::vector<NearestSegment::Segment> segments_of(
      const std::vector<RegionBorder>& borders) {
    std::vector<NearestSegment::Segment> segments(borders.size());
    for (uint32_t k = 0; k < borders.size(); ++k) segments[k] = {borders[k].from, borders[k].to, k};
    return segments;
  }

  /// Where the mesh goes on, the field follows it, so that two regions round their crease alike.
  /// Elsewhere it carries on the plane of its nearest face.
  double height_beyond(Point p, std::span<const Hit> hits) const {
    const NearestSegment::Found nearest = index_.to(p);
    const RegionBorder& border = borders_[nearest.second];
    const double carried_on = std::clamp(border.face->plane.height_at(p), -kMaxHeight, kMaxHeight);
    if (!border.goes_on || hits.empty()) return carried_on;
    const auto miss = [&](const Hit& hit) { return std::abs(hit.z - carried_on); };
    const Hit& next = *std::ranges::min_element(hits, {}, miss);
    return miss(next) <= 2 * kGentleCrease * nearest.first + kLeastTolerance ? next.own_z
                                                                             : carried_on;
  }

  const Faces& faces_;
  std::vector<RegionBorder> borders_;
  NearestSegment index_;
};

}  // namespace

SmoothRegions::SmoothRegions(Faces& faces, const StandingRules& rules,
                             const TerrainSettings& settings) {
  const bool smooth = settings.surface == SurfaceKind::smooth;
  const double tolerance = settings.tolerance.value_or(0);
  const bool of_slivers = !smooth && has_long_slivers(faces.all());
  const size_t least_faces = smooth ? 1 : of_slivers ? kLeastSlivers : kLeastScanFaces;
  if ((!smooth && !of_slivers && tolerance <= kLeastTolerance) || faces.all().size() < least_faces)
    return;
  RegionFinder finder(faces, rules, tolerance, of_slivers);
  std::vector<FaceList> found = finder.find(least_faces);
  keep_those_that_sheets_can_hold(found, faces.all());
  for (const FaceList& region : found) {
    regions_.push_back(std::make_unique<RegionField>(faces, finder.borders_of(region)));
    for (const uint32_t id : region) faces.all()[id].field = regions_.back().get();
    if (of_slivers) thin_landmarks(region, faces.all());
  }
}

}  // namespace underfoot::mesh
