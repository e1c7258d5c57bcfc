// The heights that a page will give to a field, which posts round and a smooth surface bends.
#pragma once

#include <map>
#include <tuple>

#include "compiler/pages/draft.hpp"
#include "compiler/pages/seams.hpp"

namespace underfoot {

/// For one page and one thread. What it is given must outlive it.
class HeldHeights {
 public:
  HeldHeights(PageKey key, const PageFrame& frame, const Surroundings& around, Seams& seams)
      : page_(key.cells()), frame_(frame), around_(around), seams_(seams) {}

  /// `surface`, with the height and the gradient that the page will have for it at `p`.
  Surface of(Surface surface, Point p);

 private:
  CellRect page_;
  const PageFrame& frame_;
  const Surroundings& around_;
  Seams& seams_;
  /// The posts that each cell reads.
  std::map<std::tuple<const Field*, int32_t, int32_t>, Grid<double>> posts_;
};

}  // namespace underfoot
