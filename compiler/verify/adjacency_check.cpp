#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "compiler/verify/structure.hpp"

namespace underfoot {
namespace {

/// One side of a zone: the line that it lies on, and its stretch of that line.
struct Edge {
  int32_t line, from, to;
  uint32_t zone;
};

Edge edge_of(const std::vector<Zone>& zones, uint32_t id, Side side) {
  const CellRect& r = zones[id].rect;
  if (side == kTop || side == kBottom) return {side == kTop ? r.y1 : r.y0, r.x0, r.x1, id};
  return {side == kRight ? r.x1 : r.x0, r.y0, r.y1, id};
}

}  // namespace

Check check_adjacency(const TerrainDescription& terrain) {
  constexpr std::array kOpposite{kBottom, kTop, kRight, kLeft};
  constexpr std::array kNames{"top", "bottom", "left", "right"};
  const std::vector<Zone>& zones = terrain.zones;
  Check check;
  for (const Side side : {kTop, kBottom, kLeft, kRight}) {
    std::vector<Edge> facing;
    for (uint32_t id = 0; id < zones.size(); ++id)
      facing.push_back(edge_of(zones, id, kOpposite[side]));
    std::sort(facing.begin(), facing.end(), [](const Edge& a, const Edge& b) {
      return std::tie(a.line, a.to) < std::tie(b.line, b.to);
    });
    for (uint32_t id = 0; id < zones.size(); ++id) {
      const Edge own = edge_of(zones, id, side);
      auto other = std::partition_point(facing.begin(), facing.end(), [&](const Edge& e) {
        return std::tie(e.line, e.to) <= std::tie(own.line, own.from);
      });
      std::vector<uint32_t> found;
      for (; other != facing.end() && other->line == own.line && other->from < own.to; ++other) {
        found.push_back(other->zone);
      }
      ++check.examined;
      if (found == zones[id].neighbours[side]) continue;
      check.fail(fmt::format("zone {}: its {} list is [{}] and should be [{}]", id, kNames[side],
                             fmt::join(zones[id].neighbours[side], ", "), fmt::join(found, ", ")));
    }
  }
  return check;
}

}  // namespace underfoot
