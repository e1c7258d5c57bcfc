// Visits all of a source's landmarks in a box, a bounded number at a time.
#pragma once

#include <functional>
#include <span>

#include "compiler/source/source.hpp"

namespace underfoot {

/// Halves `box` wherever the source may have thinned its landmarks, until they could lie
/// `resolution` apart. Skips a part for which `wanted` is false. `visit` may change the points.
void visit_landmarks(const Source& source, const Box& box, double resolution,
                     const std::function<bool(const Box&)>& wanted,
                     const std::function<void(std::span<Point>)>& visit);

inline constexpr double kNudge = 0.0002;

/// Moves each point a tiny way, along each diagonal in turn. A sample exactly on the edge of a
/// face sees only one side of it, and all the landmarks of a groove lie on such edges.
void nudge_off_edges(std::span<Point> points, double by);

}  // namespace underfoot
