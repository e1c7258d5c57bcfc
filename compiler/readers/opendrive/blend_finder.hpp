// Finds the spans that must be blended: those of a junction, and those whose carriageways overlap
// at different heights.
#pragma once

#include <deque>
#include <vector>

#include "compiler/readers/opendrive/blend.hpp"
#include "compiler/readers/opendrive/lane_map.hpp"

namespace underfoot::opendrive {

/// A place where two roads give different heights.
struct Disagreement {
  double height = 0;
  Point at;
  const Road *first = nullptr, *second = nullptr;
};

struct Blends {
  std::deque<Blend> all;
  std::vector<const Blend*> of_span;  ///< Null for one that keeps its own heights.
  size_t disagreeing = 0;             ///< Those whose roads differ by over a millimetre.
  Disagreement worst;
};

/// Roads that are further apart in height than `level` pass over each other.
Blends find_blends(const Network& network, const LaneMap& map, double level);

}  // namespace underfoot::opendrive
