// The break lines of a network.
#pragma once

#include <vector>

#include "compiler/readers/opendrive/pavement.hpp"

namespace underfoot::opendrive {

/// In metres. Roads that the file links are joined across a gap of up to this.
inline constexpr double kWidestJoint = 2;

struct Edges {
  /// Only where the surface does change. A rim has no surface of its level beyond it.
  std::vector<BreakLine> lines;
  double widest_gap = 0;  ///< Of those that were closed.
  Point gap_at;
  const Road* gap_road = nullptr;
};

/// Fills the cracks between lanes and the gaps at joints, and gives the edges that remain.
Edges close_gaps(Pavement& pavement);

}  // namespace underfoot::opendrive
