#include "compiler/source/stack.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <utility>

#include "compiler/geo/hull_index.hpp"
#include "compiler/source/cracks.hpp"
#include "compiler/source/derived_fields.hpp"
#include "compiler/source/stacked_faces.hpp"
#include "compiler/source/underlay.hpp"
#include "format/kerb.hpp"
#include "format/page.hpp"

namespace underfoot {
namespace {

using Column = std::span<const Surface>;

void insert_by_height(std::vector<Surface>& column, const Surface& surface) {
  const auto lower = [](const Surface& a, const Surface& b) { return a.z < b.z; };
  column.insert(std::upper_bound(column.begin(), column.end(), surface, lower), surface);
}

bool has_near(Column column, const Surface& surface, double distance,
              Neighbourhood* around = nullptr) {
  return std::ranges::any_of(
      column, [&](const Surface& own) { return is_within(own, surface, distance, around); });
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

/// Joins `later` to `earlier`, whose surfaces give way within `clearance` of it, and under its
/// `roof` if it has one.
void join(Column earlier, Column later, double clearance, const Surface* roof,
          Neighbourhood* around, std::vector<Surface>& column) {
  column.assign(later.begin(), later.end());
  double ground = later.front().z;
  for (const Surface& surface : earlier) {
    const bool inside = roof != nullptr && is_above(surface, later.front(), 0, around) &&
                        is_above(*roof, surface, kRoofTolerance, around);
    if (inside) continue;
    if ((surface.flags & kOffGround) == 0) ground = surface.z;
    if (!has_near(later, surface, clearance, around)) insert_by_height(column, surface);
  }
  flag_around(column, ground);
}

/// A surface with no material, such as the skirt of a course, takes that of the one it displaces.
void take_materials(Column earlier, double clearance, std::vector<Surface>& later) {
  for (Surface& own : later) {
    for (const Surface& old : earlier) {
      if (own.material == kNoMaterial && std::abs(own.z - old.z) <= clearance)
        own.material = old.material;
    }
  }
}

using Sums = DerivedFields<std::pair<const Field*, const Field*>, SumOfFields>;

void drape(Column earlier, Column later, const Sums& sums, std::vector<Surface>& column) {
  column.clear();
  if (earlier.empty()) return;
  const Surface& top = earlier.back();
  column.assign(earlier.begin(), earlier.end() - 1);
  for (Surface surface : later) {
    surface.z += top.z;
    surface.dzdx += top.dzdx;
    surface.dzdy += top.dzdy;
    surface.plane = {surface.plane.z + top.plane.z, surface.plane.dzdx + top.plane.dzdx,
                     surface.plane.dzdy + top.plane.dzdy};
    if (top.field != nullptr) {
      surface.field = surface.field == nullptr
                          ? top.field
                          : sums.find({top.field, surface.field}, *top.field, *surface.field);
    }
    surface.on_face = false;
    surface.flags |= top.flags;
    if (surface.material == kNoMaterial) surface.material = top.material;
    insert_by_height(column, surface);
  }
  if (column.size() == 1) return;
  const auto ground = std::find_if(earlier.begin(), earlier.end() - 1,
                                   [](const Surface& s) { return (s.flags & kOffGround) == 0; });
  flag_around(column, ground == earlier.end() - 1 ? top.z + later.front().z : ground->z);
}

/// The boxes of a source's details, each grown by the width of a crack.
BoxSet reach_of(const Source& source) {
  std::vector<Box> boxes;
  for (const Detail& detail : source.details()) boxes.push_back(detail.box.grown(kCrackWidth));
  return BoxSet(std::move(boxes));
}

std::vector<BreakLine> rims_of(const Source& source, const Box& box) {
  std::vector<BreakLine> lines;
  source.add_break_lines(box, lines);
  std::erase_if(lines, [](const BreakLine& line) { return !line.is_rim; });
  return lines;
}

/// Each runs along a rim of `later`.
Cracks cracks_between(const Source& earlier, const Source& later) {
  const Box near = earlier.bounds().grown(kCrackWidth);
  if (!near.touches(later.bounds())) return {};
  const Box both = overlap_of(near, later.bounds()).grown(kCrackWidth);
  const std::vector<BreakLine> opposite = rims_of(earlier, both);
  if (opposite.empty()) return {};
  return Cracks(find_cracks(rims_of(later, both), opposite));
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
  void add_break_lines(const Box&, std::vector<BreakLine>&) const override {}
  std::vector<Joint> joints() const override { return {}; }
  void add_landmarks(const Box&, size_t, std::vector<Point>&) const override {}
  std::vector<const Source*> parts() const override { return {}; }
};

class Stack final : public Source {
 public:
  /// `underlay` is `earlier`, or null.
  Stack(SourcePtr earlier, const Underlay* underlay, SourcePtr later, const Joint& joint)
      : earlier_(std::move(earlier)),
        later_(std::move(later)),
        underlay_(underlay),
        later_id_(earlier_->parts().size()),
        joint_(joint),
        how_(is_fitted(joint.how) ? Combine::add : joint.how),
        clearance_(std::max(joint.clearance, kRimTolerance)),
        earlier_reach_(earlier_->bounds().grown(kCrackWidth)),
        bounds_(how_ == Combine::drape ? earlier_->bounds()
                                       : earlier_->bounds().joined(later_->bounds())),
        later_reach_(reach_of(*later_)),
        cracks_(how_ == Combine::drape ? Cracks() : cracks_between(*earlier_, *later_)) {}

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
    if (!later_reach_.touches(box_around(points))) return earlier_->sample(points, out);
    Scratch& scratch = scratches_.local();
    scratch.earlier.around = scratch.later.around = out.around;
    if (underlay_ == nullptr) earlier_->sample(points, scratch.earlier);
    later_->sample(points, scratch.later);
    if (underlay_ != nullptr) underlay_->sample_under(points, scratch.later, scratch.earlier);
    out.clear();
    for (size_t i = 0; i < points.size(); ++i) {
      std::vector<Surface>& later = scratch.mended;
      later.assign(scratch.later[i].begin(), scratch.later[i].end());
      cracks_.for_each_at(points[i], [&](const Crack& crack) {
        close(crack, points[i], scratch.earlier[i], scratch);
      });
      for (Surface& surface : later) surface.source = later_id_;
      if (joint_.fitting) take_materials(scratch.earlier[i], clearance_, later);
      for (const Surface& surface : merged(scratch.earlier[i], later, out.around, scratch.merged))
        out.add(surface);
      out.close_column();
    }
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    if (earlier_reach_.touches(box)) earlier_->add_break_lines(box, out);
    if (!later_reach_.touches(box)) return;
    later_->add_break_lines(box, out);
    cracks_.add_break_lines(box, out);
  }

  void add_faces(const Box& box, std::vector<MeshFace>& out) const override {
    const Stacking stacking{*earlier_, *later_, {how_, clearance_}};
    std::vector<MeshFace> faces;
    if (earlier_reach_.touches(box)) earlier_->add_faces(box, faces);
    for (const MeshFace& face : faces) {
      if (!face.is_stored()) continue;
      if (later_reach_.touches(box_around(face.corners))) {
        add_visible_parts(face, box, stacking, out);
      } else {
        out.push_back(face);
      }
    }
    if (!later_reach_.touches(box)) return;
    if (how_ != Combine::drape) return later_->add_faces(box, out);
    faces.clear();
    later_->add_faces(box, faces);
    Columns under;
    const auto top_at = [&](Point p) {
      earlier_->sample({&p, 1}, under);
      return under[0].empty() ? NAN : under[0].back().z;
    };
    for (const MeshFace& face : faces) add_draped_face(face, top_at, out);
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    if (earlier_reach_.touches(box)) earlier_->add_landmarks(box, limit, out);
    if (later_reach_.touches(box)) later_->add_landmarks(box, limit, out);
  }

  std::vector<const Source*> parts() const override {
    std::vector<const Source*> parts = earlier_->parts();
    parts.push_back(later_->parts().back());
    return parts;
  }

  std::vector<Joint> joints() const override {
    std::vector<Joint> joints = earlier_->joints();
    joints.push_back({joint_.how, clearance_, joint_.fitting});
    return joints;
  }

 private:
  struct Scratch {
    Columns earlier, later, near_side, far_side;
    std::vector<Surface> mended, merged;
  };

  Column merged(Column earlier, Column later, Neighbourhood* around,
                std::vector<Surface>& column) const {
    if (later.empty()) return earlier;
    if (how_ == Combine::replace && later.size() == 1) return later;
    if (how_ == Combine::drape) {
      drape(earlier, later, sums_, column);
    } else if (how_ == Combine::tunnel && later.size() > 1) {
      join(earlier, later.first(later.size() - 1), clearance_, &later.back(), around, column);
    } else {
      join(how_ == Combine::replace ? Column() : earlier, later, clearance_, nullptr, around,
           column);
    }
    return column;
  }

  /// Carries on each surface of the later source that the earlier has on the crack's far side, and
  /// that neither has at `p`.
  void close(const Crack& crack, Point p, Column earlier, Scratch& s) const {
    const auto [near, far] = crack.sides_at(p);
    later_->sample({&near, 1}, s.near_side);
    earlier_->sample({&far, 1}, s.far_side);
    for (Surface surface : s.near_side[0]) {
      surface.z =
          surface.plane.height_at(p) + (surface.field != nullptr ? surface.field->height_at(p) : 0);
      if (has_near(s.mended, surface, kKerbHeight) || has_near(earlier, surface, kKerbHeight) ||
          !has_near(s.far_side[0], surface, kKerbHeight)) {
        continue;
      }
      surface.on_face = false;
      surface.flags |= crack.flags();
      insert_by_height(s.mended, surface);
    }
  }

  SourcePtr earlier_, later_;
  const Underlay* underlay_;
  uint32_t later_id_;
  Joint joint_;
  Combine how_;
  double clearance_;
  Box earlier_reach_, bounds_;
  BoxSet later_reach_;
  Cracks cracks_;
  Sums sums_;
  mutable tbb::enumerable_thread_specific<Scratch> scratches_;
};

}  // namespace

SourcePtr combine(SourcePtr earlier, SourcePtr later, const Joint& joint) {
  if (!earlier) {
    if (joint.how != Combine::tunnel) return later;
    earlier = std::make_shared<Nothing>();
  }
  return std::make_shared<Stack>(std::move(earlier), nullptr, std::move(later), joint);
}

SourcePtr combine_on(std::shared_ptr<const Underlay> earlier, SourcePtr later, const Joint& joint) {
  const Underlay* underlay = earlier.get();
  return std::make_shared<Stack>(std::move(earlier), underlay, std::move(later), joint);
}

}  // namespace underfoot
