#include "compiler/verify/step_rule.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/scan/patch_judge.hpp"
#include "compiler/sources/plan/hull.hpp"

namespace underfoot {
namespace {

/// The compiler draws a step up to this height as a slope.
constexpr double kHighestKerb = 0.25;

bool lies_between(const Columns& sides, const Levels& answer, double tolerance, double width) {
  size_t fewest = SIZE_MAX, most = 0;
  for (size_t c = 0; c < sides.size(); ++c) {
    fewest = std::min(fewest, sides[c].size());
    most = std::max(most, sides[c].size());
  }
  if (answer.count < fewest || answer.count > most) return false;
  for (size_t k = 0; k < answer.count; ++k) {
    bool has_lower = false, has_higher = false;
    for (size_t c = 0; c < sides.size(); ++c) {
      for (size_t layer = 0; layer < sides[c].size(); ++layer) {
        // A surface is carried on at its own slope to the end of its last cell.
        const Surface& side = sides[c][layer];
        const double slack = tolerance + (std::abs(side.dzdx) + std::abs(side.dzdy)) * width;
        // Where a level ends below it, a surface has another number on the other side.
        if (layer != k && std::abs(side.z - answer[k].z) > kHighestKerb + slack) continue;
        has_lower |= side.z - slack <= answer[k].z;
        has_higher |= side.z + slack >= answer[k].z;
      }
    }
    if (!has_lower || !has_higher) return false;
  }
  return true;
}

}  // namespace

StepRule::StepRule(const Scene& scene, std::span<const Refinement> refinements,
                   const TerrainDescription& terrain, double tolerance)
    : scene_(scene),
      refinements_(refinements),
      terrain_(terrain),
      tolerance_(tolerance),
      finder_(*scene.surfaces, least_step(tolerance) / 2) {}

std::optional<Step> StepRule::excuse(Point p, int level, const Levels& answer) {
  const auto step_spacing = [&](size_t s) {
    return scene_.lattice.spacing(refinements_[s].for_step);
  };
  const auto is_near = [&](size_t s) {
    return scene_.sources[s].source->bounds().grown(kFurthestExcuse + step_spacing(s)).contains(p);
  };
  double finest = INFINITY;
  for (size_t s = 0; s < scene_.sources.size(); ++s) {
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
  // A coarse source's own rim may be as coarse as it is, though a fine source lies near.
  for (size_t s = 0; s < scene_.sources.size(); ++s) {
    if (step_spacing(s) <= finest || !is_near(s)) continue;
    const Box around = surroundings(p, level, step_spacing(s));
    if (!StepFinder(*scene_.sources[s].source, tolerance_).find(p, around)) continue;
    if (auto step = excuse_within(p, around, answer)) return step;
  }
  return std::nullopt;
}

Box StepRule::surroundings(Point p, int level, double step_spacing) const {
  const Box posts = support_of(terrain_.lattice, terrain_.surface, level, p);
  const double reach = (1 + apron_of(terrain_.surface)) * std::max(kFurthestExcuse, step_spacing);
  return overlap_of(posts, Box{p.x, p.y, p.x, p.y}.grown(reach));
}

std::optional<Step> StepRule::excuse_within(Point p, const Box& around, const Levels& answer) {
  return if_between(finder_.find(p, around), around, answer);
}

std::optional<Step> StepRule::if_between(std::optional<Step> step, const Box& around,
                                         const Levels& answer) const {
  const double width = std::max(around.width(), around.height());
  if (!step || !lies_between(finder_.seen(), answer, tolerance_, width)) return std::nullopt;
  return step;
}

}  // namespace underfoot
