// The points that benchmarks ask about.
#pragma once

#include <functional>
#include <vector>

#include "format/lattice.hpp"

namespace underfoot::bench {

/// A benchmark's iteration answers this many points, and a workload has a whole number of them.
inline constexpr size_t kChunk = 1024;

struct Workload {
  std::vector<double> x, y;
  std::vector<double> z_ref;  ///< A hub's height, which lets a ray be short.

  size_t size() const { return x.size(); }
  void add(Point point) { x.push_back(point.x), y.push_back(point.y); }
  void set_hub_heights(const std::function<double(double x, double y)>& ground);
};

/// Where a vehicle is after travelling that many metres.
using Route = std::function<Point(double metres)>;

/// Four wheels along a route, at 1 kHz.
Workload wheels_along(const Route& route, double speed, size_t ticks);

/// DRIVE: four wheels at 20 m/s on a curving path, in a square that starts at the origin.
Workload drive_workload(double side);
/// RANDOM: uniform points in that square, too many to stay in a cache.
Workload random_workload(double side);

}  // namespace underfoot::bench
