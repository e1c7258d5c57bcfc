// Heights for cells that have no terrain.
#pragma once

#include <functional>
#include <mutex>

#include "compiler/pages/draft.hpp"
#include "compiler/pages/grid.hpp"
#include "compiler/source/build_input.hpp"
#include "format/page.hpp"

namespace underfoot {

/// A coarse grid of the terrain that is nearest to each place. It samples all over the source.
using FarHeights = Grid<double>;
inline constexpr int kFarCells = 64;
FarHeights sample_far_heights(BuildInput input);

/// Thread-safe.
class OutsideHeights {
 public:
  /// `find_far` gives what sample_far_heights() does. It is called once, if a page needs it.
  OutsideHeights(BuildInput input, std::function<FarHeights()> find_far)
      : input_(input), bounds_(input.source.bounds()), find_far_(std::move(find_far)) {}

  /// Puts the cells that have no terrain and are not cut into the page's first sheet. They follow
  /// the nearest terrain in the page, or else a coarse grid of the nearest terrain anywhere.
  void fill(const Draft& draft, Page& page) const;

 private:
  const FarHeights& far_heights() const;

  BuildInput input_;
  Box bounds_;
  std::function<FarHeights()> find_far_;
  mutable std::mutex mutex_;
  mutable FarHeights far_;
};

}  // namespace underfoot
