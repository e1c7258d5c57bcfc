// A road's reference line: a polyline with a node for each row of the grid.
#pragma once

#include <string>
#include <vector>

#include "base/plan_vectors.hpp"
#include "base/reporter.hpp"
#include "compiler/readers/crg/grid.hpp"
#include "format/lattice.hpp"

namespace underfoot::crg {

struct Node {
  Point at;
  Point along;  ///< A unit vector, square to the node's row. Cells are mitred at their rows.
  double z = 0, banking = 0;
  double per_length = 0;  ///< Of the segment to the next node.

  /// How far `p` is past the node's row.
  double ahead(Point p) const { return dot(p - at, along); }
};

struct ReferenceLine {
  /// A closed track may have one node more than it has rows: its first, again.
  std::vector<Node> nodes;
  double increment = 0;  ///< Of u, from one node to the next.

  /// The step along the row of `node` that takes a point 1 m further left of `segment`.
  Point mitre(size_t node, size_t segment) const;
  /// The point that is `t` of the way along `segment` and `v` to the left of it.
  Point point(size_t segment, double t, double v) const;

  /// Turns the line about `from`, then takes that point to `to`.
  void move(Point from, Point to, double angle, double rise);
  /// Joins the end to the start, if that lies at most `longest_gap` ahead. Says whether it did.
  bool close(double longest_gap);
};

/// Integrates the channels, scaled by `modifiers`. Throws Error.
ReferenceLine make_reference_line(const RoadFile& road, size_t rows, const LineChannels& channels,
                                  const Keys& modifiers, Reporter& reporter);

/// The value of a SCALE_ modifier that cannot be zero or negative. Throws Error.
double positive_scale(const Keys& modifiers, const std::string& key);

}  // namespace underfoot::crg
