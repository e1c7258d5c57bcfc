// Craters and berms as events, and what docs/guides/earthworks.md says that they do to the ground.
#pragma once

#include <cmath>
#include <vector>

#include "runtime/events/event_conversions.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing {

inline Event crater_at(Point at, double radius, double depth) {
  return {.kind = EventKind::crater, .at = at, .radius = radius, .depth = depth};
}

inline Event berm_along(std::vector<Point> line, double height, double width) {
  return {.kind = EventKind::berm, .line = std::move(line), .height = height, .width = width};
}

inline uf_hazards apply_event(const uf::Terrain& terrain, const Event& event) {
  return terrain.apply(c_view_of(event));
}

/// By angles and lengths, unlike the product.
inline double distance_to_segment(Point a, Point b, double x, double y) {
  const double turn = std::atan2(b.y - a.y, b.x - a.x);
  const double ahead = (x - a.x) * std::cos(turn) + (y - a.y) * std::sin(turn);
  const double aside = (y - a.y) * std::cos(turn) - (x - a.x) * std::sin(turn);
  return std::hypot(std::max({-ahead, ahead - std::hypot(b.x - a.x, b.y - a.y), 0.0}), aside);
}

/// The distance from the centre or the line, as a share of that to the edge.
inline double share_to_edge(const Event& event, double x, double y) {
  if (event.at) return std::hypot(x - event.at->x, y - event.at->y) / event.radius.value_or(0);
  double least = INFINITY;
  for (size_t k = 1; k < event.line.size(); ++k) {
    least = std::min(least, distance_to_segment(event.line[k - 1], event.line[k], x, y));
  }
  return 2 * least / event.width.value_or(0);
}

inline double rise_by(const std::vector<Event>& events, double x, double y) {
  double rise = 0;
  for (const Event& event : events) {
    const double share = std::min(1.0, share_to_edge(event, x, y));
    rise += (event.height.value_or(0) - event.depth.value_or(0)) * std::pow(1 - share * share, 2);
  }
  return rise;
}

}  // namespace underfoot::testing
