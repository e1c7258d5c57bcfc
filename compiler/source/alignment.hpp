// What a road knows of its own course, which fitting it into the ground needs.
#pragma once

#include <vector>

#include "base/geometry.hpp"

namespace underfoot {

/// A stretch of one road that its file marks as a bridge or a tunnel.
struct Structure {
  enum class Kind { bridge, tunnel };
  /// The road's two outer edges, on its surface, as seen along it.
  struct Section {
    Vec3 right, left;
  };

  Kind kind = Kind::bridge;
  /// At least two, in order. The first and the last are its exact ends. There are enough between
  /// them that straight lines keep within 0.25 m of the edges, in plan and in height.
  std::vector<Section> sections;
};

/// In the frame of its source, before that is placed.
struct Alignment {
  /// The reference lines, along which `follow` takes the ground's profile. Each has at least two
  /// points, and keeps within 1 cm of its curve. Their order and direction do not matter, and they
  /// may cross or meet. Without any, the middle between the source's rims stands in for them.
  std::vector<std::vector<Point>> lines;
  std::vector<Structure> structures;
};

}  // namespace underfoot
