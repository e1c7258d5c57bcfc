// From the waypoints that a search found to the points and the time of a route.
#pragma once

#include <span>

#include "runtime/mobility/quickest_search.hpp"
#include "runtime/route/route.hpp"

namespace underfoot {

/// Takes every straight shortcut that is clear and no slower. Leaves the generation 0.
Route shape_quickest(const Footing& from, std::span<const Waypoint> way, const Footing& to,
                     SpeedField& field);

}  // namespace underfoot
