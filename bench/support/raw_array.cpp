#include <cmath>

#include "bench/support/peers.hpp"

namespace underfoot::bench {

void raw_array_query(const HeightGrid& grid, double x, double y, Ground& out) {
  const int i = static_cast<int>(x), j = static_cast<int>(y);
  const auto fx = static_cast<float>(x - i), fy = static_cast<float>(y - j);
  const float* south = &grid.heights[static_cast<size_t>(j) * grid.side + i];
  const float* north = south + grid.side;
  const float east = south[1] - south[0], twist = north[1] - north[0] - east;
  const float dzdx = east + twist * fy, dzdy = north[0] - south[0] + twist * fx;
  const float nz = 1 / std::sqrt(dzdx * dzdx + dzdy * dzdy + 1);
  out = {south[0] + east * fx + dzdy * fy, -dzdx * nz, -dzdy * nz, nz};
}

}  // namespace underfoot::bench
