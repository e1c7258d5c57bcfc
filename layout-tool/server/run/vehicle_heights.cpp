#include "layout-tool/server/run/vehicle_heights.hpp"

#include <cmath>

namespace underfoot::tool {

std::optional<double> VehicleHeights::follow(uint32_t vehicle, Point at, uf::Cursor& ground) {
  Layers levels;
  levels.read(ground, at);
  if (levels.count == 0 || std::isnan(levels[0].z)) {
    forget(vehicle);
    return std::nullopt;
  }
  double z = levels[levels.count - 1].z;
  double& last = last_.try_emplace(vehicle, z).first->second;
  for (size_t k = 0; k < levels.count; ++k) {
    if (std::abs(levels[k].z - last) < std::abs(z - last)) z = levels[k].z;
  }
  return last = z;
}

}  // namespace underfoot::tool
