#include "compiler/plan/adjacency.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace underfoot {
namespace {

/// One side of a zone: the stretch from `from` to `to` of a grid line.
struct Edge {
  int32_t line, from, to;
  uint32_t zone;
};

std::vector<Edge> sorted_edges(std::span<const Zone> zones, Side side) {
  std::vector<Edge> edges;
  edges.reserve(zones.size());
  for (uint32_t id = 0; id < zones.size(); ++id) {
    const CellRect& r = zones[id].rect;
    if (side == kTop || side == kBottom) {
      edges.push_back({side == kTop ? r.y1 : r.y0, r.x0, r.x1, id});
    } else {
      edges.push_back({side == kRight ? r.x1 : r.x0, r.y0, r.y1, id});
    }
  }
  std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
    return std::tie(a.line, a.from) < std::tie(b.line, b.from);
  });
  return edges;
}

void link_across(std::span<Zone> zones, Side side, Side opposite) {
  const std::vector<Edge> ours = sorted_edges(zones, side), theirs = sorted_edges(zones, opposite);
  auto a = ours.begin(), b = theirs.begin();
  while (a != ours.end() && b != theirs.end()) {
    if (a->line == b->line && a->from < b->to && b->from < a->to) {
      zones[a->zone].neighbours[side].push_back(b->zone);
      zones[b->zone].neighbours[opposite].push_back(a->zone);
    }
    ++(std::tie(a->line, a->to) < std::tie(b->line, b->to) ? a : b);
  }
}

}  // namespace

void link_neighbours(std::span<Zone> zones) {
  link_across(zones, kTop, kBottom);
  link_across(zones, kRight, kLeft);
}

}  // namespace underfoot
