// From the places that a search found to the points of a route.
#pragma once

#include <span>

#include "format/surface_reader.hpp"
#include "runtime/route/route.hpp"
#include "runtime/route/search.hpp"

namespace underfoot {

/// The furthest of `count` corners that `can_cut` allows a straight line to from `first`, or else
/// the next. The search is exponential and then binary, so that a long straight costs few tests.
template <class CanCut>
size_t furthest_cut(size_t first, size_t count, CanCut&& can_cut) {
  size_t good = first + 1, bad = count;
  for (size_t stride = 1; good + stride < bad; stride *= 2) {
    if (!can_cut(good + stride)) {
      bad = good + stride;
      break;
    }
    good += stride;
  }
  while (bad - good > 1) {
    const size_t middle = (good + bad) / 2;
    (can_cut(middle) ? good : bad) = middle;
  }
  return good;
}

/// Puts points along straight legs, each on the surface that the way follows.
class RouteBuilder {
 public:
  RouteBuilder(const RouteMap& map, SurfaceReader& surfaces, const Footing& from);

  /// A leg is either on the outdoor ground or over the nodes.
  void add_leg(Point to, bool on_ground);
  Route finish();

 private:
  void add_point(Point at, double z);

  const RouteMap& map_;
  SurfaceReader& surfaces_;
  Route route_;
};

/// Cuts every corner that `walkable` lets it, then puts points along what is left, each on the
/// surface that the way follows. Leaves the generation 0.
Route shape_route(const Footing& from, std::span<const Place> way, const Footing& to,
                  Walkable& walkable, SurfaceReader& surfaces);

}  // namespace underfoot
