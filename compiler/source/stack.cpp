#include "compiler/source/stack.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <utility>

#include "compiler/geo/hull_index.hpp"
#include "compiler/source/cracks.hpp"
#include "format/page.hpp"

namespace underfoot {
namespace {

using Column = std::span<const Surface>;

constexpr uint16_t kOffGround = cell::kDeck | cell::kUnderground;
/// Ground within this distance of a tunnel's roof counts as lying on it, and is not cut away.
constexpr double kRoofTolerance = 0.01;
/// Offsets along x and y. Whatever the direction of a crack, one opposite pair lies on its two
/// sides.
constexpr double kProbeReach = 1.5 * kCrackWidth;
constexpr Point kProbes[] = {
    {kProbeReach, 0}, {-kProbeReach, 0}, {0, kProbeReach}, {0, -kProbeReach}};

void insert_by_height(std::vector<Surface>& column, const Surface& surface) {
  const auto lower = [](const Surface& a, const Surface& b) { return a.z < b.z; };
  column.insert(std::upper_bound(column.begin(), column.end(), surface, lower), surface);
}

bool has_near(Column column, double z, double distance) {
  return std::any_of(column.begin(), column.end(),
                     [&](const Surface& s) { return std::abs(s.z - z) <= distance; });
}

/// Makes the surface nearest to `ground` the outdoor ground, and flags the others.
void flag_around(std::vector<Surface>& column, double ground) {
  size_t nearest = 0;
  for (size_t i = 1; i < column.size(); ++i) {
    if (std::abs(column[i].z - ground) < std::abs(column[nearest].z - ground)) nearest = i;
  }
  for (size_t i = 0; i < column.size(); ++i) {
    column[i].flags &= static_cast<uint16_t>(~kOffGround);
    if (i != nearest) column[i].flags |= i > nearest ? cell::kDeck : cell::kUnderground;
  }
}

/// Joins `later` to `earlier`, whose surfaces give way within `clearance` of it and under `roof`.
void join(Column earlier, Column later, double clearance, double roof,
          std::vector<Surface>& column) {
  column.assign(later.begin(), later.end());
  double ground = later.front().z;
  for (const Surface& surface : earlier) {
    const bool inside = surface.z > later.front().z && surface.z < roof - kRoofTolerance;
    if (inside) continue;
    if ((surface.flags & kOffGround) == 0) ground = surface.z;
    if (!has_near(later, surface.z, clearance)) insert_by_height(column, surface);
  }
  flag_around(column, ground);
}

void drape(Column earlier, Column later, std::vector<Surface>& column) {
  column.clear();
  if (earlier.empty()) return;
  const Surface& top = earlier.back();
  column.assign(earlier.begin(), earlier.end() - 1);
  for (Surface surface : later) {
    surface.z += top.z;
    surface.dzdx += top.dzdx;
    surface.dzdy += top.dzdy;
    surface.flags |= top.flags;
    if (surface.material == kNoMaterial) surface.material = top.material;
    insert_by_height(column, surface);
  }
  if (column.size() == 1) return;
  const auto ground = std::find_if(earlier.begin(), earlier.end() - 1,
                                   [](const Surface& s) { return (s.flags & kOffGround) == 0; });
  flag_around(column, ground == earlier.end() - 1 ? top.z + later.front().z : ground->z);
}

/// The boxes of `details` that touch `within`, each grown by the reach of a probe.
std::vector<Box> reach_of(const std::vector<Detail>& details, const Box& within, bool meshes_only) {
  std::vector<Box> boxes;
  for (const Detail& detail : details) {
    const Box box = detail.box.grown(kProbeReach);
    if (box.touches(within) && (!meshes_only || detail.kind == Detail::Kind::triangles))
      boxes.push_back(box);
  }
  return boxes;
}

/// What lies under the first source.
class Nothing final : public Source {
 public:
  Box bounds() const override { return kNoBox; }
  std::vector<Detail> details() const override { return {}; }
  void sample(std::span<const Point> points, Columns& out) const override {
    out.clear();
    for (size_t i = 0; i < points.size(); ++i) out.close_column();
  }
  void add_landmarks(const Box&, size_t, std::vector<Point>&) const override {}
  std::vector<const Source*> parts() const override { return {}; }
};

class Stack final : public Source {
 public:
  Stack(SourcePtr earlier, SourcePtr later, Combine how, double clearance)
      : earlier_(std::move(earlier)),
        later_(std::move(later)),
        // A tunnel loses its roof, so neither it nor a draped source gives a column alone.
        later_id_(how == Combine::drape || how == Combine::tunnel ? kMixedSources
                                                                  : earlier_->parts().size()),
        how_(how),
        clearance_(std::max(clearance, kRimTolerance)),
        earlier_reach_(earlier_->bounds().grown(kProbeReach)),
        bounds_(how == Combine::drape ? earlier_->bounds()
                                      : earlier_->bounds().joined(later_->bounds())) {
    const std::vector<Detail> details = later_->details();
    later_reach_ = BoxSet(reach_of(details, later_->bounds(), false));
    if (!reach_of(details, earlier_reach_, true).empty()) {
      earlier_meshes_ =
          BoxSet(reach_of(earlier_->details(), later_->bounds().grown(kProbeReach), true));
    }
  }

  Box bounds() const override { return bounds_; }

  std::vector<Detail> details() const override {
    std::vector<Detail> details = earlier_->details();
    for (Detail& detail : later_->details()) {
      if (!detail.box.touches(bounds_)) continue;
      detail.box = overlap_of(detail.box, bounds_);
      details.push_back(detail);
    }
    return details;
  }

  void sample(std::span<const Point> points, Columns& out) const override {
    const Box around = box_around(points);
    if (!later_reach_.touches(around)) return earlier_->sample(points, out);

    Scratch& scratch = scratches_.local();
    earlier_->sample(points, scratch.earlier);
    later_->sample(points, scratch.later);
    for (Surface& surface : scratch.later.all()) surface.source = later_id_;
    scratch.fills.clear();
    if (how_ != Combine::drape && earlier_reach_.touches(around)) find_crack_fills(points, scratch);

    out.clear();
    auto fill = scratch.fills.cbegin();
    for (size_t i = 0; i < points.size(); ++i) {
      Column later = scratch.later[i];
      if (fill != scratch.fills.cend() && fill->point == i) {
        scratch.mended.assign(later.begin(), later.end());
        for (; fill != scratch.fills.cend() && fill->point == i; ++fill) {
          if (!has_near(scratch.mended, fill->surface.z, kKerbHeight)) {
            insert_by_height(scratch.mended, fill->surface);
          }
        }
        later = scratch.mended;
      }
      for (const Surface& surface : merged(scratch.earlier[i], later, scratch.merged)) {
        out.add(surface);
      }
      out.close_column();
    }
  }

  bool is_height_field(const Box& box) const override {
    if (!later_reach_.touches(box)) return earlier_->is_height_field(box);
    if (!later_->is_height_field(box) || !later_is_at_corners(box)) return false;
    if (how_ == Combine::drape) return earlier_->is_height_field(box);
    return how_ == Combine::replace || !earlier_reach_.touches(box);
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    if (earlier_reach_.touches(box)) earlier_->add_landmarks(box, limit, out);
    if (later_reach_.touches(box)) later_->add_landmarks(box, limit, out);
  }

  std::vector<const Source*> parts() const override {
    std::vector<const Source*> parts = earlier_->parts();
    parts.push_back(later_.get());
    return parts;
  }

 private:
  /// A surface of the later source, extended to close a crack at one of the points.
  struct CrackFill {
    size_t point;
    Surface surface;
  };
  struct Scratch {
    Columns earlier, later, probed;
    std::vector<Surface> mended, merged;
    std::vector<CrackFill> fills;
    std::vector<size_t> suspects;
    std::vector<Point> probes, opposites;
  };

  Column merged(Column earlier, Column later, std::vector<Surface>& column) const {
    if (later.empty()) return earlier;
    if (how_ == Combine::replace && later.size() == 1) return later;
    if (how_ == Combine::drape) {
      drape(earlier, later, column);
    } else if (how_ == Combine::tunnel && later.size() > 1) {
      join(earlier, later.first(later.size() - 1), clearance_, later.back().z, column);
    } else {
      join(how_ == Combine::replace ? Column() : earlier, later, clearance_, later.front().z,
           column);
    }
    return column;
  }

  /// A point is in a crack if it lacks a surface that the later source has just to one side of it
  /// and the earlier just to the other. That is looked for in voids, and where meshes meet.
  void find_crack_fills(std::span<const Point> points, Scratch& s) const {
    s.suspects.clear();
    s.probes.clear();
    for (size_t i = 0; i < points.size(); ++i) {
      const Point p = points[i];
      const bool is_void = s.earlier[i].empty() && s.later[i].empty() && earlier_reach_.contains(p);
      const bool on_mesh = !earlier_meshes_.empty() && earlier_meshes_.contains(p);
      if (!(is_void || on_mesh) || !later_reach_.contains(p)) continue;
      s.suspects.push_back(i);
      for (const Point& step : kProbes) s.probes.push_back({p.x + step.x, p.y + step.y});
    }
    if (s.suspects.empty()) return;

    later_->sample(s.probes, s.probed);
    s.opposites.clear();
    for (size_t k = 0; k < s.probes.size(); ++k) {
      const size_t i = s.suspects[k / std::size(kProbes)];
      const Point step = kProbes[k % std::size(kProbes)];
      for (Surface surface : s.probed[k]) {
        surface.z -= surface.dzdx * step.x + surface.dzdy * step.y;
        if (has_near(s.later[i], surface.z, kKerbHeight)) continue;
        if (has_near(s.earlier[i], surface.z, kKerbHeight)) continue;
        surface.source = later_id_;
        s.fills.push_back({i, surface});
        s.opposites.push_back({points[i].x - step.x, points[i].y - step.y});
      }
    }
    if (s.fills.empty()) return;

    earlier_->sample(s.opposites, s.probed);
    size_t kept = 0;
    for (size_t k = 0; k < s.fills.size(); ++k) {
      if (has_near(s.probed[k], s.fills[k].surface.z, kKerbHeight)) s.fills[kept++] = s.fills[k];
    }
    s.fills.resize(kept);
  }

  bool later_is_at_corners(const Box& box) const {
    Columns columns;
    later_->sample(Hull::of(box).corners, columns);
    return columns.all().size() == columns.size();
  }

  SourcePtr earlier_, later_;
  uint32_t later_id_;
  Combine how_;
  double clearance_;
  Box earlier_reach_, bounds_;
  BoxSet later_reach_;
  BoxSet earlier_meshes_;  ///< Empty unless the later source has a mesh too.
  mutable tbb::enumerable_thread_specific<Scratch> scratches_;
};

}  // namespace

SourcePtr combine(SourcePtr earlier, SourcePtr later, Combine how, double clearance) {
  if (!earlier) {
    if (how != Combine::tunnel) return later;
    earlier = std::make_shared<Nothing>();
  }
  return std::make_shared<Stack>(std::move(earlier), std::move(later), how, clearance);
}

}  // namespace underfoot
