#include "compiler/source/fit/furniture.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "compiler/geo/nearest_segment.hpp"
#include "compiler/source/fit/rim.hpp"
#include "format/kerb.hpp"

namespace underfoot::fit {
namespace {

using Top = Furniture::Triangle;

// In metres.
/// Faces touch within kTouching in plan. A surface lies on a face within kOnTop in height.
constexpr double kTouching = 0.01, kOnTop = 0.1;
constexpr double kNarrowestRoad = 1.5, kDeepestSkirt = 2;
constexpr double kSmallestRoad = 50;  ///< In square metres.
constexpr double kSteepestRoad = 0.35;

/// NaN further than `margin` beyond its sides.
double height_on(const Top& top, Point p, double margin) {
  const double whole = cross((top[1] - top[0]).plan(), (top[2] - top[0]).plan());
  double z = 0;
  for (size_t k = 0; k < 3; ++k) {
    const Point from = top[(k + 1) % 3].plan(), side = top[(k + 2) % 3].plan() - from;
    const double share = cross(side, p - from) / whole;
    if (share * std::abs(whole) < -margin * length_of(side)) return NAN;
    z += share * top[k].z;
  }
  const auto [low, high] = std::minmax({top[0].z, top[1].z, top[2].z});
  return box_around(top).grown(margin).contains(p) ? std::clamp(z, low, high) : NAN;
}

HullIndex index_of_tops(const std::vector<Top>& tops) {
  if (tops.empty()) return {};
  const auto hull_of = [&](uint32_t id) {
    return Hull{{tops[id][0].plan(), tops[id][1].plan(), tops[id][2].plan()}, 3};
  };
  return {tops.size(), hull_of, kTouching};
}

/// Disjoint sets of the numbers below a count.
class Groups {
 public:
  explicit Groups(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }
  size_t of(size_t k) {
    while (parents_[k] != k) k = parents_[k] = parents_[parents_[k]];
    return k;
  }
  void join(size_t a, size_t b) { parents_[of(a)] = of(b); }

 private:
  std::vector<size_t> parents_;
};

/// Tops between which a wheel can drive.
struct Body {
  std::vector<Top> tops;
  double area = 0, perimeter = 0, climb = 0;  ///< The last is the area times the mean gradient.
  double low = INFINITY, foot = INFINITY;     ///< Its lowest point, and that of its walls.

  double wall() const { return std::max(0.0, low - foot); }
  bool has_room_to_drive() const {
    return area > kSmallestRoad && 2 * area > kNarrowestRoad * perimeter &&
           climb < kSteepestRoad * area;
  }
};

class BodyFinder {
 public:
  explicit BodyFinder(const Source& mesh) {
    std::vector<MeshFace> faces;
    mesh.add_faces(mesh.bounds(), faces);
    Columns columns;
    for (const MeshFace& face : faces) {
      if (face.steep) walls_.push_back(face.corners);
      if (face.steep || face.is_paint) continue;
      const auto& [a, b, c] = face.corners;
      if (cross(b - a, c - a).z == 0) continue;
      // The underside of a slab is no surface. Something may stand on the middle of a top.
      const Vec3 middle = along(along(a, b, 0.5), c, 1.0 / 3);
      const auto shows_near = [&](const Vec3& corner) {
        const Vec3 point = along(middle, corner, 0.9);
        const Point p = point.plan();
        mesh.sample({&p, 1}, columns);
        return std::ranges::any_of(
            columns[0], [&](const Surface& s) { return std::abs(s.z - point.z) < kOnTop; });
      };
      if (std::ranges::any_of(std::array{middle, a, b, c}, shows_near))
        tops_.push_back(face.corners);
    }
    index_ = index_of_tops(tops_);
  }

  /// None if there is only one.
  std::map<size_t, Body> run() const {
    Groups groups(tops_.size());
    for (size_t id = 0; id < tops_.size(); ++id) {
      for (const Vec3& corner : tops_[id])
        for_each_top_at(corner, [&](size_t other) { groups.join(id, other); });
    }
    std::map<size_t, Body> bodies;
    for (size_t id = 0; id < tops_.size(); ++id) bodies[groups.of(id)].tops.push_back(tops_[id]);
    if (bodies.size() < 2) return {};
    for (auto& [id, body] : bodies) measure(body);
    const std::vector<double> feet = feet_of_walls();
    for (size_t id = 0; id < walls_.size(); ++id) {
      for (const Vec3& corner : walls_[id]) {
        for_each_top_at(corner, [&](size_t top) {
          double& foot = bodies[groups.of(top)].foot;
          foot = std::min(foot, feet[id]);
        });
      }
    }
    return bodies;
  }

 private:
  template <class Visit>
  void for_each_top_at(const Vec3& point, Visit&& visit) const {
    for (const uint32_t id : index_.at(point.plan())) {
      if (std::abs(height_on(tops_[id], point.plan(), kTouching) - point.z) <= kKerbHeight + 1e-3)
        visit(id);
    }
  }

  void measure(Body& body) const {
    for (const Top& top : body.tops) {
      const Vec3 normal = cross(top[1] - top[0], top[2] - top[0]);
      body.area += std::abs(normal.z) / 2, body.climb += length_of(normal.plan()) / 2;
      for (size_t k = 0; k < 3; ++k) {
        const Vec3 &from = top[k], &to = top[(k + 1) % 3];
        const Point side = (to - from).plan();
        const Point inward = left_of(unit(side)) * std::copysign(2 * kTouching, normal.z);
        bool goes_on = false;
        for_each_top_at(along(from, to, 0.5) - Vec3{inward.x, inward.y, 0},
                        [&](size_t) { goes_on = true; });
        if (!goes_on) body.perimeter += length_of(side);
        body.low = std::min(body.low, from.z);
      }
    }
  }

  /// For each steep face, the lowest point of all that are joined to it.
  std::vector<double> feet_of_walls() const {
    Groups groups(walls_.size());
    std::map<std::array<double, 3>, size_t> first_at;
    for (size_t id = 0; id < walls_.size(); ++id) {
      for (const Vec3& p : walls_[id])
        groups.join(id, first_at.try_emplace({p.x, p.y, p.z}, id).first->second);
    }
    std::vector<double> feet(walls_.size(), INFINITY);
    for (size_t id = 0; id < walls_.size(); ++id) {
      for (const Vec3& p : walls_[id]) feet[groups.of(id)] = std::min(feet[groups.of(id)], p.z);
    }
    for (size_t id = 0; id < walls_.size(); ++id) feet[id] = feet[groups.of(id)];
    return feet;
  }

  std::vector<Top> tops_, walls_;
  HullIndex index_;
};

/// `above` is the least height of the body over the road that is nearest in plan.
bool is_furniture(const Body& body, double above, double clearance) {
  if (above <= kKerbHeight) return false;
  const bool has_walls = body.wall() > kKerbHeight;
  if (!body.has_room_to_drive()) return has_walls || above > clearance;
  // A slab's skirt reaches far below the road beside it, and that of an overpass ends high above.
  const double foot = above - body.wall();
  return has_walls && -foot < above && (foot <= clearance || body.wall() > kDeepestSkirt);
}

class BareRoad final : public Source {
 public:
  BareRoad(SourcePtr whole, std::shared_ptr<const Furniture> furniture)
      : whole_(std::move(whole)), furniture_(std::move(furniture)) {}

  Box bounds() const override { return whole_->bounds(); }
  std::vector<Detail> details() const override { return whole_->details(); }

  void sample(std::span<const Point> points, Columns& out) const override {
    Columns& all = scratches_.local();
    all.around = out.around;
    whole_->sample(points, all);
    out.clear();
    for (size_t k = 0; k < points.size(); ++k) {
      for (const Surface& surface : all[k]) {
        if (!furniture_->has({points[k].x, points[k].y, surface.z})) out.add(surface);
      }
      out.close_column();
    }
  }

  // A road that a barrier stands on now ends at the barrier.
  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    const size_t first = out.size();
    whole_->add_break_lines(box, out);
    for (size_t k = first, end = out.size(); k < end; ++k) {
      const BreakLine line = out[k];
      if (line.is_rim && furniture_->covers(along(line.from, line.to, 0.5)))
        out.push_back({line.to, line.from, true});
    }
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    whole_->add_landmarks(box, limit, out);
  }

 private:
  SourcePtr whole_;
  std::shared_ptr<const Furniture> furniture_;
  mutable tbb::enumerable_thread_specific<Columns> scratches_;
};

}  // namespace

Furniture::Furniture(const Source& source, double clearance) {
  const std::vector<Detail> details = source.details();
  if (details.empty() || details.front().kind != Detail::Kind::triangles) return;
  std::map<size_t, Body> bodies = BodyFinder(source).run();
  if (bodies.empty()) return;

  // These are surely roads: the lowest body with room to drive, and any other that has no walls.
  const auto lowest = std::ranges::min_element(bodies, {}, [](const auto& one) {
    return std::pair(!one.second.has_room_to_drive(), one.second.low);
  });
  const size_t first_road = lowest->first;
  std::vector<RimSegment> sides;
  std::vector<NearestSegment::Segment> in_plan;
  std::erase_if(bodies, [&](const auto& one) {
    const auto& body = one.second;
    if (one.first != first_road && (!body.has_room_to_drive() || body.wall() > kKerbHeight))
      return false;
    for (const Top& top : body.tops) {
      for (size_t k = 0; k < 3; ++k) {
        const Vec3 &from = top[k], &to = top[(k + 1) % 3];
        in_plan.push_back({from.plan(), to.plan(), static_cast<uint32_t>(sides.size())});
        sides.push_back({from, to});
      }
    }
    return true;
  });
  const NearestSegment roads(std::move(in_plan));
  for (const auto& [id, body] : bodies) {
    double above = INFINITY;
    for (const Top& top : body.tops) {
      for (const Vec3& corner : top) {
        const RimSegment& side = sides[roads.to(corner.plan()).second];
        const double share =
            dot((corner - side.from).plan(), side.way()) / dot(side.way(), side.way());
        above =
            std::min(above, corner.z - along(side.from, side.to, std::clamp(share, 0.0, 1.0)).z);
      }
    }
    if (!is_furniture(body, above, clearance)) continue;
    tops_.insert(tops_.end(), body.tops.begin(), body.tops.end());
    places_.push_back(body.tops.front().front().plan());
  }
  index_ = index_of_tops(tops_);
}

bool Furniture::has(const Vec3& point) const {
  return std::ranges::any_of(index_.at(point.plan()), [&](uint32_t id) {
    return std::abs(height_on(tops_[id], point.plan(), kTouching) - point.z) < kOnTop;
  });
}

bool Furniture::covers(Point p) const {
  return std::ranges::any_of(
      index_.at(p), [&](uint32_t id) { return !std::isnan(height_on(tops_[id], p, kTouching)); });
}

SourcePtr without(SourcePtr source, std::shared_ptr<const Furniture> furniture) {
  return std::make_shared<BareRoad>(std::move(source), std::move(furniture));
}

}  // namespace underfoot::fit
