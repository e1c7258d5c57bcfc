#include "compiler/verify/point_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "compiler/source/cracks.hpp"

namespace underfoot {
namespace {

using Kind = PointVerdict::Kind;

bool is_right(const PointVerdict& verdict) {
  return verdict.kind == Kind::matched && !verdict.over_tolerance;
}

}  // namespace

PointCheck::PointCheck(const OpenTerrain& terrain, const Source& source, const Box& box,
                       Tolerances tolerances)
    : terrain_(terrain),
      cover_(source.land_cover()),
      tolerances_(tolerances),
      cursor_(terrain.cursor()),
      truth_(source, box.grown(2 * kCrackWidth)) {}

PointVerdict PointCheck::check(Point p, double area, Departures& departures) {
  answer_.read(cursor_, p);
  if (answer_.damaged) return {};
  PointVerdict verdict = compare(p, 0, 0);
  const auto note = [&](Departure kind, double height) {
    departures[static_cast<size_t>(kind)].merge({area, true, p, height});
  };
  if (answer_.count > 0 && (answer_[0].status & UF_INEXACT) != 0 && is_within_its_error(*column_)) {
    note(Departure::inexact, answer_[0].error);
    return {Kind::flagged};
  }
  if (is_right(verdict)) {
    for (const auto& [kind, z] : column_->left_out) note(kind, distance_to_answer(z));
    return answer_.count == 0 ? PointVerdict{} : verdict;
  }
  double depth = 0;
  for (const TrueSurface& surface : column_->surfaces)
    depth = std::max(depth, distance_to_answer(surface.z));

  // A surface that all but has its clearance may be kept or not, as heights are rounded.
  for (const double slack : {-kLeastTolerance / 2, kLeastTolerance / 2}) {
    if (PointVerdict other = compare(p, slack, 0); is_right(other)) return other;
  }
  if (truth_.has_triangle_edge_within(p, kLeastTolerance) || matches_within(p, kLeastTolerance)) {
    verdict.kind = Kind::on_edge;
    return verdict;
  }
  const auto is_filled = [](const uf_sample& sample) { return (sample.status & UF_FILLED) != 0; };
  if (std::any_of(answer_.samples.begin(), answer_.samples.begin() + answer_.count, is_filled) &&
      matches_within(p, kCrackWidth + kLeastTolerance)) {
    note(Departure::crack, depth);
    return {Kind::flagged};
  }
  return verdict;
}

std::string PointCheck::check_step(Point a, Point b) {
  if (std::string problem = truth_.check_rim(a, b); !problem.empty()) return problem;
  if (tolerances_.on_posts <= tolerances_.on_planes) return "";
  Layers first{};
  first.read(cursor_, a);
  const std::vector<TrueSurface> near = truth_.column_at(a, first).surfaces;
  answer_.read(cursor_, b);
  const std::vector<TrueSurface>& far = truth_.column_at(b, answer_).surfaces;
  if (first.damaged || answer_.damaged || near.size() != first.count ||
      far.size() != answer_.count || near.size() != far.size())
    return "";
  const auto slope = [](const uf_sample& s) { return std::hypot(s.nx, s.ny) / s.nz; };
  for (size_t k = 0; k < near.size(); ++k) {
    const uint64_t posts = near[k].posts;
    if (posts == 0 || posts == TrueSurface::kSmoothRegion || posts != far[k].posts ||
        near[k].tin != far[k].tin || (first[k].status | answer_[k].status) != 0)
      continue;
    const double wanted = far[k].z - near[k].z, found = answer_[k].z - first[k].z;
    const double slopes = near[k].slope + far[k].slope + slope(first[k]) + slope(answer_[k]);
    if (std::abs(found - wanted) >
            2 * tolerances_.on_planes + slopes * std::hypot(b.x - a.x, b.y - a.y) &&
        !truth_.has_triangle_edge_within(a, kLeastTolerance) &&
        !truth_.has_triangle_edge_within(b, kLeastTolerance)) {
      return fmt::format(
          "at ({:.4f}, {:.4f}) the sources step by {:.3f} m and the database by {:.3f} m", a.x, a.y,
          wanted, found);
    }
  }
  return "";
}

PointVerdict PointCheck::compare(Point p, double slack, double away) {
  column_ = &truth_.column_at(p, answer_, slack);
  const std::vector<TrueSurface>& surfaces = column_->surfaces;
  PointVerdict verdict{Kind::matched};
  const auto wrong = [&](const std::string& what) {
    return PointVerdict{
        Kind::wrong_layers, 0, 0, 0, false, fmt::format("at ({:.4f}, {:.4f}) {}", p.x, p.y, what)};
  };
  if (surfaces.size() != answer_.count) {
    return wrong(fmt::format("the sources have {} surface{} and the database has {}",
                             surfaces.size(), surfaces.size() == 1 ? "" : "s", answer_.count));
  }
  double most_used = -1;
  for (size_t k = 0; k < surfaces.size(); ++k) {
    const TrueSurface& surface = surfaces[k];
    const double error = std::abs(answer_[k].z - surface.z);
    const double used =
        error / ((surface.posts != 0 ? tolerances_.on_posts : tolerances_.on_planes) +
                 surface.slope * away);
    if (!(used <= most_used))
      most_used = used, verdict = {Kind::matched, error, surface.z, answer_[k].z, !(used <= 1)};
  }
  for (size_t k = 0; k < surfaces.size() && !verdict.over_tolerance; ++k) {
    if (has_right_material(p, surfaces[k], answer_[k].material)) continue;
    return wrong(fmt::format(
        "the database has {} at a height of {:.3f} m, and the sources have another material",
        terrain_.description().materials[answer_[k].material].name, answer_[k].z));
  }
  return verdict;
}

bool PointCheck::has_right_material(Point p, const TrueSurface& surface, uint16_t material) {
  if (surface.material == kNoMaterial) {
    const TerrainDescription& terrain = terrain_.description();
    const double spacing = terrain.lattice.spacing(terrain.zones[terrain_.zone_at(p)].level);
    return material == cover_at(p) ||
           cover_.follows_cells_of(std::max(spacing, terrain.lattice.base_spacing));
  }
  return material == surface.material || truth_.has_cell_materials_at(p);
}

/// Whether the answer is right for some place this near, beyond a step, a rim or a border between
/// materials. Ground that merely slopes excuses nothing.
bool PointCheck::matches_within(Point p, double radius) {
  constexpr int kWays = 16;
  const std::vector<TrueSurface> here = truth_.column_at(p, answer_).surfaces;
  const uint16_t cover = cover_at(p);
  for (const double away : {radius, radius / 2, radius / 8}) {
    const auto continues = [&](const TrueSurface& a, const TrueSurface& b) {
      return a.material == b.material &&
             std::abs(a.z - b.z) <= 2 * (a.slope + b.slope) * away + kLeastTolerance / 10;
    };
    for (int way = 0; way < kWays; ++way) {
      const double angle = 2 * std::numbers::pi * way / kWays;
      const Point near{p.x + away * std::cos(angle), p.y + away * std::sin(angle)};
      if (is_right(compare(near, 0, away)) &&
          (cover_at(near) != cover || !std::ranges::equal(here, column_->surfaces, continues)))
        return true;
    }
  }
  return false;
}

uint16_t PointCheck::cover_at(Point p) const {
  uint16_t material = 0;
  cover_.sample({&p, 1}, {&material, 1});
  return material;
}

bool PointCheck::is_within_its_error(const TrueColumn& column) const {
  return std::ranges::all_of(column.surfaces, [&](const TrueSurface& surface) {
    return std::max(surface.z - answer_[0].z, answer_[answer_.count - 1].z - surface.z) <=
           answer_[0].error;
  });
}

/// 0 if the answer has no surface.
double PointCheck::distance_to_answer(double z) const {
  double least = answer_.count == 0 ? 0 : INFINITY;
  for (size_t k = 0; k < answer_.count; ++k) least = std::min(least, std::abs(answer_[k].z - z));
  return least;
}

}  // namespace underfoot
