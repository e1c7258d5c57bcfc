// From the places that a search found to the points of a route.
#pragma once

#include <span>

#include "format/surface_reader.hpp"
#include "runtime/route/route.hpp"
#include "runtime/route/search.hpp"

namespace underfoot {

/// Cuts every corner that `walkable` lets it, then puts points along what is left, each on the
/// surface that the way follows. Leaves the generation 0.
Route shape_route(const Footing& from, std::span<const Place> way, const Footing& to,
                  Walkable& walkable, SurfaceReader& surfaces);

}  // namespace underfoot
