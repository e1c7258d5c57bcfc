// A truck that rolls over soft ground on the soil's own forces, and leaves ruts.
#pragma once

#include "base/geometry.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot {

/// Rolls in a straight line at a steady speed, as fast as that can be computed. Each wheel bears
/// its share of the weight, and rises and sinks by itself. Returns how far the truck lowered the
/// ground under its left wheels, in metres, as a mean over the way. Throws uf::Error.
double cross_soft_ground(const uf::Terrain& terrain, Point from, Point to);

/// Of the left track of such a crossing, as a query finds it now.
double mean_track_height(const uf::Terrain& terrain, Point from, Point to);

}  // namespace underfoot
