#include "compiler/verify/source_truth.hpp"

#include <algorithm>
#include <cmath>

namespace underfoot {
namespace {

using Crossing = TriangleSet::Crossing;

/// Faces this near in height are one surface, and of those in one plane the last shows.
constexpr double kOneSurface = 1e-3, kOnePlane = 1e-4;
/// Ground this near a tunnel's roof lies on it.
constexpr double kOnRoof = 0.01;

/// Leaves them lowest first. A gentle face shows before a steep one, and one that looks up before
/// one that looks down.
void keep_those_that_show(std::vector<Crossing>& all, double slack) {
  std::ranges::stable_sort(all, {}, &Crossing::z);
  size_t count = 0;
  for (const Crossing& next : all) {
    if (count == 0 || next.z - all[count - 1].z > kOneSurface + slack) {
      all[count++] = next;
      continue;
    }
    Crossing& kept = all[count - 1];
    const bool is_higher = next.z - kept.z > kOnePlane + slack / 8;
    if (std::tuple(!next.face->steep, next.looks_up, is_higher || next.face > kept.face) >
        std::tuple(!kept.face->steep, kept.looks_up, false)) {
      kept = next;
    }
  }
  all.resize(count);
}

/// Why the first of `upward` is no floor, apart from its steepness.
std::optional<Departure> fault_of(std::span<const Crossing> upward, bool tunnel, double clearance) {
  const auto top_from = [&](size_t k) {
    return std::ranges::find_if(upward.subspan(k), &Crossing::looks_up);
  };
  if (!upward[0].looks_up && (tunnel || top_from(0) != upward.end())) return Departure::underside;
  for (size_t k = 1; k < upward.size() && upward[k].z - upward[0].z < clearance; ++k) {
    const bool has_gentle_top =
        !upward[k].face->steep && (top_from(k) == upward.end() || !top_from(k)->face->steep);
    if (tunnel || has_gentle_top) return Departure::covered;
  }
  return std::nullopt;
}

bool has_height(const Layers& answer, double z, double tolerance) {
  return std::any_of(answer.samples.begin(), answer.samples.begin() + answer.count,
                     [&](const uf_sample& sample) { return std::abs(sample.z - z) <= tolerance; });
}

}  // namespace

SourceTruth::SourceTruth(const Source& source, const Box& box) : source_(source), box_(box) {
  const std::vector<const Source*> parts = source.parts();
  const std::vector<Joint> joints = source.joints();
  for (size_t k = 0; k < parts.size(); ++k) {
    const Fitting* fitting = joints[k].fitting.get();
    if (fitting == nullptr && !parts[k]->bounds().touches(box)) continue;
    Part& part = parts_.emplace_back(Part{parts[k], joints[k], TriangleSet(*parts[k], box)});
    if (k == 0 && part.joint.how == Combine::drape) part.joint.how = Combine::replace;
    if (part.triangles->faces().empty()) part.triangles.reset();
    if (fitting == nullptr) continue;
    // A cutting also holds back the fill of later sources.
    double reach = 0;
    for (const Joint& later : std::span(joints).subspan(k)) {
      if (later.fitting)
        reach = std::max(reach, 2 * later.fitting->reach + kSlopeHorizon / fitting->rules.gradient);
    }
    part.fills.emplace(fitting->filled_rim, 1, fitting->rules.gradient, box, reach);
    part.cuts.emplace(fitting->cut_rim, -1, fitting->rules.gradient, box, reach);
    part.cuts->end_at_portals(fitting->structures);
  }
}

const TrueColumn& SourceTruth::column_at(Point p, const Layers& answer, double slack) {
  column_.surfaces.clear();
  column_.left_out.clear();
  for (const Part& part : parts_) {
    read(part, p, answer, slack);
    if (part.joint.fitting) regrade(part, p, answer, slack);
    if (!own_.empty()) lay_over(part.joint, slack);
  }
  return column_;
}

void SourceTruth::read(const Part& part, Point p, const Layers& answer, double slack) {
  own_.clear();
  part.triangles ? read_mesh(part, p, answer, slack) : read_grid(part, p);
  const Fitting* fitting = part.joint.fitting.get();
  if (fitting == nullptr || own_.empty()) return;
  const double lift = fitting->lift ? fitting->lift->height_at(p) : 0;
  for (TrueSurface& own : own_) {
    own.z += lift;
    own.is_fitted = true;
    if (fitting->lift && own.posts == 0) own.posts = uint64_t{1} << (&part - parts_.data()) % 64;
  }
}

void SourceTruth::read_grid(const Part& part, Point p) {
  part.source->sample({&p, 1}, sampled_);
  for (const Surface& surface : sampled_[0]) {
    own_.push_back({surface.z, std::hypot(surface.dzdx, surface.dzdy), surface.material,
                    uint64_t{1} << (&part - parts_.data()) % 64});
    if (surface.field != nullptr && surface.field->is_triangulated())
      own_.back().tin = surface.field;
  }
}

void SourceTruth::read_mesh(const Part& part, Point p, const Layers& answer, double slack) {
  part.triangles->find_crossings(p, crossings_);
  const bool tunnel = part.joint.how == Combine::tunnel;
  const bool is_draped = part.joint.how == Combine::drape && !column_.surfaces.empty();
  const Field* lift = part.joint.fitting ? part.joint.fitting->lift.get() : nullptr;
  double base = is_draped ? column_.surfaces.back().z : 0;
  if (lift != nullptr && !crossings_.empty()) base = lift->height_at(p);
  const double clearance = part.joint.clearance + slack - 1e-6;
  std::erase_if(crossings_, [&](const Crossing& c) {
    if (c.face->is_paint) column_.left_out.emplace_back(Departure::paint, base + c.z);
    return c.face->is_paint;
  });
  keep_those_that_show(crossings_, slack);
  const auto keep = [&](const Crossing& c) {
    own_.push_back(
        {c.z, c.slope, c.face->material, c.face->in_field ? TrueSurface::kSmoothRegion : 0});
  };
  size_t above_last_floor = 0;
  for (size_t k = 0; k < crossings_.size(); ++k) {
    const Crossing& crossing = crossings_[k];
    const bool is_top = k + 1 == crossings_.size();
    std::optional<Departure> fault = fault_of(std::span(crossings_).subspan(k), tunnel, clearance);
    if (tunnel && is_top && crossing.z - crossings_.front().z >= clearance)
      fault = Departure::underside;
    if (!fault && crossing.face->steep) {
      const bool is_all_there_is = is_top && own_.empty();
      if (tunnel || !(is_all_there_is || has_height(answer, base + crossing.z, kOneSurface / 2)))
        fault = Departure::steep;
    }
    if (fault) {
      column_.left_out.emplace_back(*fault, base + crossing.z);
    } else {
      keep(crossing);
      above_last_floor = k + 1;
    }
  }
  if (tunnel && above_last_floor > 0 && above_last_floor < crossings_.size())
    keep(crossings_[above_last_floor]);
}

void SourceTruth::lay_over(const Joint& joint, double slack) {
  std::vector<TrueSurface>& all = column_.surfaces;
  const auto old = std::ranges::find_if(all, &TrueSurface::is_ground);
  double ground = old == all.end() || joint.how == Combine::replace ? own_.front().z : old->z;
  if (joint.how == Combine::drape) {
    if (all.empty()) return;
    const TrueSurface top = all.back();
    if (top.is_ground) ground += own_.front().z;
    all.pop_back();
    for (const TrueSurface& own : own_) {
      all.push_back({top.z + own.z, top.slope + own.slope,
                     own.material == kNoMaterial ? top.material : own.material,
                     top.posts | own.posts});
      all.back().tin = own.tin != nullptr ? own.tin : top.tin;
    }
  } else {
    double roof = -INFINITY;
    if (joint.how == Combine::tunnel && own_.size() > 1)
      roof = own_.back().z - kOnRoof, own_.pop_back();
    for (TrueSurface& own : own_) {
      const auto under = std::ranges::find_if(all, [&](const TrueSurface& earlier) {
        return std::abs(own.z - earlier.z) <= joint.clearance + slack;
      });
      if (joint.fitting && own.material == kNoMaterial && under != all.end())
        own.material = under->material;
    }
    std::erase_if(all, [&](const TrueSurface& earlier) {
      const auto displaces = [&](const TrueSurface& own) {
        return std::abs(own.z - earlier.z) <= joint.clearance + slack;
      };
      const bool gives_way = joint.how == Combine::replace ||
                             std::ranges::any_of(own_, displaces) ||
                             (earlier.z > own_.front().z && earlier.z < roof + slack);
      if (gives_way) column_.left_out.emplace_back(Departure::displaced, earlier.z);
      return gives_way;
    });
    all.insert(all.end(), own_.begin(), own_.end());
  }
  std::ranges::sort(all, {}, &TrueSurface::z);
  for (TrueSurface& surface : all) surface.is_ground = false;
  std::ranges::min_element(all, {}, [&](const TrueSurface& surface) {
    return std::abs(surface.z - ground);
  })->is_ground = true;
}

std::vector<const Source*> SourceTruth::grids() const {
  std::vector<const Source*> grids;
  for (const Part& part : parts_) {
    if (!part.triangles) grids.push_back(part.source);
  }
  return grids;
}

std::vector<BreakLine> SourceTruth::edges() const {
  std::vector<BreakLine> edges;
  source_.land_cover().add_break_lines(box_, edges);
  for (const Part& part : parts_) {
    if (!part.triangles) {
      part.source->add_break_lines(box_, edges);
      continue;
    }
    for (const MeshFace& face : part.triangles->faces()) {
      for (size_t k = 0; k < 3; ++k)
        edges.push_back({face.corners[k].plan(), face.corners[(k + 1) % 3].plan()});
    }
  }
  return edges;
}

std::vector<Point> SourceTruth::middles_of_triangles() const {
  std::vector<Point> middles;
  for (const Part& part : parts_) {
    for (const MeshFace& face :
         part.triangles ? part.triangles->faces() : std::span<const MeshFace>()) {
      const auto& [a, b, c] = face.corners;
      middles.push_back({(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3});
    }
  }
  return middles;
}

bool SourceTruth::has_triangle_edge_within(Point p, double distance) const {
  return std::ranges::any_of(parts_, [&](const Part& part) {
    return part.triangles && part.triangles->has_edge_within(p, distance);
  });
}

bool SourceTruth::has_cell_materials_at(Point p) {
  Neighbourhood around{{p.x, p.y, p.x, p.y}};
  Columns columns;
  columns.around = &around;
  for (const Part& part : parts_) {
    if (!part.triangles) part.source->sample({&p, 1}, columns);
  }
  return around.materials_vary;
}

}  // namespace underfoot
