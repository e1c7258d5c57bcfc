// Which level each vehicle is on. The server knows only where a cursor asks, in plan.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "compiler/readback/open_terrain.hpp"

namespace underfoot::tool {

/// For one thread at a time.
class VehicleHeights {
 public:
  /// The height of the surface at `at` that is nearest to the vehicle's last; at first, of the top
  /// one. Empty where there is no terrain.
  std::optional<double> follow(uint32_t vehicle, Point at, uf::Cursor& ground);
  void forget(uint32_t vehicle) { last_.erase(vehicle); }

 private:
  std::map<uint32_t, double> last_;
};

}  // namespace underfoot::tool
