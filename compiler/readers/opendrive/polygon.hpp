// Outlines of any shape, such as those of traffic islands and of the holes in a junction.
#pragma once

#include <span>
#include <vector>

#include "base/geometry.hpp"

namespace underfoot::opendrive {

/// Its last corner is joined to its first. It may run either way.
using Polygon = std::vector<Point>;

/// Whether `p` is inside, or within `margin` of a side.
bool holds(const Polygon& polygon, Point p, double margin);

/// Interpolates one value for each corner, linearly along the sides and smoothly elsewhere. Values
/// that lie in a plane give that plane.
double interpolated(const Polygon& polygon, std::span<const double> values, Point p);

/// The holes that `shapes` enclose together, each grown a little to reach under them. Gaps as
/// narrow as a crack do not open a hole. Those much wider than twice `widest` are left out.
std::vector<Polygon> holes_among(const std::vector<Polygon>& shapes, double widest);

}  // namespace underfoot::opendrive
