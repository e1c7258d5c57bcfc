// Heights for cells that have no terrain.
#pragma once

#include <mutex>

#include "compiler/pages/draft.hpp"
#include "compiler/pages/grid.hpp"
#include "compiler/source/build_input.hpp"
#include "format/page.hpp"

namespace underfoot {

/// Thread-safe.
class OutsideHeights {
 public:
  explicit OutsideHeights(BuildInput input) : input_(input), bounds_(input.source.bounds()) {}

  /// Puts the cells that have no terrain and are not cut into the page's first sheet. They follow
  /// the nearest terrain in the page, or else a coarse grid of the nearest terrain anywhere.
  void fill(const Draft& draft, Page& page) const;

 private:
  const Grid<double>& far_heights() const;
  Grid<double> sample_far_heights() const;
  Point in_far_cells(Point point) const;

  BuildInput input_;
  Box bounds_;
  mutable std::mutex mutex_;
  mutable Grid<double> far_;  ///< Sampled when first needed.
};

}  // namespace underfoot
