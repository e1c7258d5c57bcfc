// Decides which cells of a level must be finer.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/plan/error_model.hpp"
#include "compiler/plan/refinement.hpp"
#include "compiler/plan/steps.hpp"

namespace underfoot {

/// The most that the error model may find in a cell of this spacing for `tolerance` to hold in the
/// database, where posts are rounded and zones are blended into each other.
double allowed_error(double tolerance, double spacing);

/// The least jump in a source that counts as a step at `tolerance`.
inline double least_step(double tolerance) {
  return tolerance / 2;
}

/// One for each thread. `input` and `refinements` must outlive it.
class CellJudge {
 public:
  CellJudge(BuildInput input, std::span<const Refinement> refinements, double tolerance);

  /// The cells of `block` that a finer level should have. Adds to `steps` those that are over the
  /// tolerance and may not be finer.
  uint64_t cells_to_refine(int level, const CellBlock& block, StepMap& steps);

 private:
  using Limits = std::array<std::optional<Refinement>, 64>;

  bool is_exact(int level) const;
  Limits limits_of(int level, const CellBlock& suspects, std::span<const CellError, 64> errors);
  bool refine_or_report(int level, const CellRect& cell, const CellError& error,
                        const Refinement& limits, StepMap& steps);

  BuildInput input_;
  std::span<const Refinement> refinements_;
  double tolerance_;
  ErrorModel model_;
  StepFinder finder_;
  std::vector<size_t> near_;  ///< The sources whose bounds touch the block.
  std::vector<Point> points_;
  Columns columns_;
};

}  // namespace underfoot
