// Decides whether a true step in the sources excuses an answer that is over the tolerance.
#pragma once

#include <optional>
#include <span>

#include "compiler/plan/refinement.hpp"
#include "compiler/plan/steps.hpp"
#include "compiler/readback/open_terrain.hpp"

namespace underfoot {

/// However coarse a database is, a step excuses nothing further away than this, or than the
/// spacing that the sources' steps are meant to be drawn at.
inline constexpr double kFurthestExcuse = 0.5;

/// An answer is excused only if the sources are discontinuous among the posts that it was made
/// from, and its layers and heights lie between those on the two sides. One for each thread.
class StepRule {
 public:
  /// The arguments must outlive the rule.
  StepRule(BuildInput input, std::span<const Refinement> refinements, const OpenTerrain& terrain,
           double tolerance);

  /// The step that excuses `answer`, which a zone of `level` gave at `p`.
  std::optional<Step> excuse(Point p, int level, const Layers& answer);

 private:
  Box surroundings(Point p, int level, double step_spacing) const;
  std::optional<Step> excuse_within(Point p, const Box& around, const Layers& answer);
  std::optional<Step> excuse_across_border(Point p, int level, double step_spacing,
                                           const Layers& answer);
  std::optional<Step> if_between(std::optional<Step> step, const Box& around,
                                 const Layers& answer) const;

  BuildInput input_;
  std::span<const Refinement> refinements_;
  const OpenTerrain& zones_;
  const TerrainDescription& terrain_;
  double tolerance_;
  StepFinder finder_;
};

}  // namespace underfoot
