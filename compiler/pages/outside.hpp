// Heights for cells that have no terrain.
#pragma once

#include <mutex>

#include "compiler/pages/node_graph.hpp"
#include "format/page.hpp"

namespace underfoot {

/// Thread-safe.
class OutsideHeights {
 public:
  explicit OutsideHeights(BuildInput input) : input_(input), bounds_(input.source.bounds()) {}

  /// Sets the posts of `sheet` that are not yet used: to the nearest terrain that `graph` shows, or
  /// else from a coarse grid of the nearest terrain anywhere.
  void fill(PageKey key, const NodeGraph& graph, Sheet& sheet) const;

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
