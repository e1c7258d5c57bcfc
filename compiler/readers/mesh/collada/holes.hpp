// Makes one ring of a polygon and its holes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/geometry.hpp"

namespace underfoot::mesh::collada {

/// Places in a list of vertices.
using Ring = std::vector<uint32_t>;

/// A ring that runs as `rim` does, and goes out to each hole, round it, and back along the same
/// line. Holes may run either way. Empty if a hole is not within the rim, or if the ring would have
/// more than kMaxPolygonCorners.
std::optional<Ring> join_holes(const std::vector<Vec3>& vertices, Ring rim,
                               std::vector<Ring> holes);

}  // namespace underfoot::mesh::collada
