// A request for a route and its answer, as the C API and the control socket carry them.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "base/plan_vectors.hpp"
#include "format/lattice.hpp"
#include "underfoot/underfoot.h"

namespace underfoot {

/// The members mean what uf_route_request's do.
struct RouteRequest {
  Point from, to;
  double from_z = INFINITY, to_z = INFINITY;
  double max_slope_deg = 30, ford = 0;
  uf_vehicle vehicle{};  ///< There is none if its struct_size is 0.
};

struct Route {
  std::vector<double> x, y, z;  ///< At least two points.
  double length = 0;
  double time = NAN;  ///< In seconds, if it is a vehicle's.
  uint32_t generation = 0;
};

}  // namespace underfoot
