// Decides which cells of a level must be finer.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/plan/error_model.hpp"
#include "compiler/plan/refinement.hpp"
#include "compiler/plan/rough_ground.hpp"

namespace underfoot {

/// The most that the error model may find in a cell of this spacing for `tolerance` to hold in the
/// database, where posts are rounded and zones are blended into each other.
double allowed_error(double tolerance, double spacing);

/// One for each thread. `input` and `refinements` must outlive it.
class CellJudge {
 public:
  CellJudge(BuildInput input, std::span<const Refinement> refinements);

  /// The cells of `block` that a finer level should have. Adds to `rough` those that are over the
  /// tolerance and may not be finer.
  uint64_t cells_to_refine(int level, const CellBlock& block, RoughMap& rough);

 private:
  BuildInput input_;
  std::span<const Refinement> refinements_;
  ErrorModel model_;
};

}  // namespace underfoot
