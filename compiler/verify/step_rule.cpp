#include "compiler/verify/step_rule.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "compiler/geo/hull.hpp"
#include "compiler/plan/cell_judge.hpp"
#include "format/kerb.hpp"

namespace underfoot {
namespace {

using Sides = std::vector<std::span<const Surface>>;

bool count_lies_between(const Sides& sides, size_t count) {
  return std::any_of(sides.begin(), sides.end(), [&](auto side) { return side.size() <= count; }) &&
         std::any_of(sides.begin(), sides.end(), [&](auto side) { return side.size() >= count; });
}

bool heights_lie_between(const Sides& sides, const Layers& answer, double tolerance, double width) {
  for (size_t k = 0; k < answer.count; ++k) {
    bool has_lower = false, has_higher = false;
    for (const auto column : sides) {
      for (size_t layer = 0; layer < column.size(); ++layer) {
        // A surface is carried on at its own slope to the end of its last cell.
        const Surface& side = column[layer];
        const double slack = tolerance + (std::abs(side.dzdx) + std::abs(side.dzdy)) * width;
        // Where a layer ends below it, a surface has another number on the other side.
        if (layer != k && std::abs(side.z - answer[k].z) > kKerbHeight + slack) continue;
        has_lower |= side.z - slack <= answer[k].z;
        has_higher |= side.z + slack >= answer[k].z;
      }
    }
    if (!has_lower || !has_higher) return false;
  }
  return true;
}

/// Where steps meet, a post takes its height from the cells that share it: from their centres, or
/// from just inside a corner where a centre has no terrain.
std::vector<Point> places_around_posts(const Box& posts) {
  constexpr double kIn = 1.0 / 32;
  constexpr std::array kShares{kIn - 1, -0.5, -kIn, kIn, 0.5, 1 - kIn, 1 + kIn, 1.5, 2 - kIn};
  std::vector<Point> places;
  for (const double v : kShares) {
    for (const double u : kShares) {
      places.push_back({posts.xmin + u * posts.width(), posts.ymin + v * posts.height()});
    }
  }
  return places;
}

}  // namespace

StepRule::StepRule(BuildInput input, std::span<const Refinement> refinements,
                   const OpenTerrain& terrain, double tolerance)
    : input_(input),
      refinements_(refinements),
      zones_(terrain),
      terrain_(terrain.description()),
      tolerance_(tolerance),
      finder_(input.source, least_step(tolerance) / 2) {}

std::optional<Step> StepRule::excuse(Point p, int level, const Layers& answer) {
  const auto step_spacing = [&](size_t s) {
    return input_.lattice.spacing(refinements_[s].for_step);
  };
  const auto is_near = [&](size_t s) {
    return refinements_[s].source->bounds().grown(kFurthestExcuse + step_spacing(s)).contains(p);
  };
  double finest = INFINITY;
  for (size_t s = 0; s < refinements_.size(); ++s) {
    if (is_near(s)) finest = std::min(finest, step_spacing(s));
  }
  if (std::isinf(finest)) return std::nullopt;

  // The answer's own cell, and then the cell that a zone finer than the step's was blended into.
  const int step_level = terrain_.lattice.level_for(finest);
  if (auto step = excuse_within(p, surroundings(p, level, finest), answer)) return step;
  if (step_level > level) {
    if (auto step = excuse_within(p, surroundings(p, step_level, finest), answer)) return step;
  }
  if (auto step = excuse_within(p, Box{p.x, p.y, p.x, p.y}.grown(2 * kSliver), answer)) return step;
  const Box widest = surroundings(p, std::max(level, step_level), finest);
  if (auto step = if_between(finder_.find_narrow(p, widest), widest, answer)) return step;
  if (auto step = excuse_across_border(p, level, finest, answer)) return step;
  // A coarse source's own rim may be as coarse as it is, though a fine source lies near.
  for (size_t s = 0; s < refinements_.size(); ++s) {
    if (step_spacing(s) <= finest || !is_near(s)) continue;
    const Box around = surroundings(p, level, step_spacing(s));
    if (!StepFinder(*refinements_[s].source, tolerance_).find(p, around)) continue;
    if (auto step = excuse_within(p, around, answer)) return step;
  }
  return std::nullopt;
}

// A post on a seam has the coarser cell's height, and a query on a border may get either cell.
std::optional<Step> StepRule::excuse_across_border(Point p, int level, double step_spacing,
                                                   const Layers& answer) {
  const int step_level = terrain_.lattice.level_for(step_spacing);
  const double epsilon = border_epsilon(terrain_.lattice.spacing(level));
  const Box own = surroundings(p, level, step_spacing), beyond = own.grown(epsilon);
  for (const double y : {beyond.ymin, p.y, beyond.ymax}) {
    for (const double x : {beyond.xmin, p.x, beyond.xmax}) {
      const int other = terrain_.zones[zones_.zone_at({x, y})].level;
      const bool on_seam = level < other && other <= step_level;
      const double away = std::hypot(x - p.x, y - p.y);
      if (!on_seam && (away == 0 || away > 2 * epsilon)) continue;
      const Box around = own.joined(surroundings({x, y}, other, step_spacing));
      if (auto step = if_between(finder_.find_narrow(p, around), around, answer)) return step;
    }
  }
  return std::nullopt;
}

Box StepRule::surroundings(Point p, int level, double step_spacing) const {
  const Box posts = support_of(terrain_.lattice, terrain_.surface, level, p);
  const double reach = (1 + apron_of(terrain_.surface)) * std::max(kFurthestExcuse, step_spacing);
  return overlap_of(posts, Box{p.x, p.y, p.x, p.y}.grown(reach));
}

std::optional<Step> StepRule::excuse_within(Point p, const Box& around, const Layers& answer) {
  return if_between(finder_.find(p, around), around, answer);
}

std::optional<Step> StepRule::if_between(std::optional<Step> step, const Box& around,
                                         const Layers& answer) const {
  if (!step) return std::nullopt;
  const double width = std::max(around.width(), around.height());
  Sides sides;
  for (size_t k = 0; k < finder_.seen().size(); ++k) sides.push_back(finder_.seen()[k]);
  if (!count_lies_between(sides, answer.count)) return std::nullopt;
  // Past the rim there is no true height, and the answer says so.
  if (sides.front().empty() && (answer[0].status & UF_FILLED) != 0) return step;
  if (heights_lie_between(sides, answer, tolerance_, width)) return step;

  Columns beside;
  input_.source.sample(places_around_posts(around), beside);
  for (size_t k = 0; k < beside.size(); ++k) sides.push_back(beside[k]);
  return heights_lie_between(sides, answer, tolerance_, width) ? step : std::nullopt;
}

}  // namespace underfoot
