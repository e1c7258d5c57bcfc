// Which height each surface of some cells reads at each post. Surfaces that are continuous across
// a post share a node there; the two sides of a step have a node each.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/pages/cell_samples.hpp"

namespace underfoot {

/// One height at a post. Surfaces that are continuous near the post share it.
struct Node {
  int32_t i = 0, j = 0;
  double z = 0;
  SurfacePoint anchor;  ///< A sample of the source on its surface, at the post or near it.
};

/// A *facet* is one surface of one cell, named by its place in `cells.surfaces`.
struct NodeGraph {
  static constexpr uint32_t kNoNode = UINT32_MAX;

  int apron = 0;
  SampleGrid cells;
  std::vector<Node> nodes;
  std::vector<uint32_t> facet_nodes;

  /// The node at post (x, y) of a facet's cell, where x and y run from -apron to 1 + apron.
  uint32_t node_of(uint32_t facet, int x, int y) const { return facet_nodes[slot(facet, x, y)]; }
  size_t slot(size_t facet, int x, int y) const {
    const size_t side = 2 + 2 * apron;
    return (facet * side + (y + apron)) * side + (x + apron);
  }
  /// The range of x and y.
  CellRect reach() const { return widened(only(0, 0), apron, 1 + apron); }
};

/// Every facet of the `wanted` cells gets all of its nodes, at the source's own heights. A node is
/// a function of its post, so graphs agree wherever they meet.
NodeGraph make_node_graph(BuildInput input, const Surroundings& around, const Mask& wanted);

}  // namespace underfoot
