// The quickest route for a vehicle.
#pragma once

#include <functional>

#include "runtime/route/router.hpp"

namespace underfoot {

/// As Router::prepare(). The request has a vehicle, whose limits count.
std::function<Route()> prepare_quickest_route(Router& router, const RouteRequest& request);

}  // namespace underfoot
