// Tells the ground from buildings, plants and noise in a cloud that has no classes. It is the
// Simple Morphological Filter (SMRF) of Pingel, Clarke and McBride (2013), whose verdicts are then
// corrected from each point's neighbours.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace underfoot {

/// In metres.
struct FilterPoint {
  double x, y, z;
};

/// Points further away than this many metres hardly affect a point's verdict.
constexpr double kGroundFilterReach = 48;

/// 1 for each point that is ground. The verdicts do not depend on the order of the points. Memory
/// grows with the area of their bounding box, by about 150 bytes a square metre.
std::vector<uint8_t> find_ground(std::span<const FilterPoint> points);

}  // namespace underfoot
