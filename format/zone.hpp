// Datazones: the rectangles, each of one level, that tile a terrain.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "format/lattice.hpp"

namespace underfoot {

inline constexpr uint32_t kMaxZones = 1 << 20;

/// Top is +y.
enum Side : int { kTop = 0, kBottom = 1, kLeft = 2, kRight = 3 };

/// A zone's id is its place in the terrain's list.
struct Zone {
  std::string name;
  int level = 0;
  /// In cells of the terrain's finest level, because a finer neighbour may cut through a cell of
  /// this zone's own level.
  CellRect rect;
  /// By Side: the zones that share a length of that edge, by increasing x or y along it.
  std::array<std::vector<uint32_t>, 4> neighbours;
};

/// The smallest rectangle around all the zones.
inline CellRect extent_of(std::span<const Zone> zones) {
  CellRect all = zones.empty() ? CellRect{} : zones.front().rect;
  for (const Zone& zone : zones) {
    all = {std::min(all.x0, zone.rect.x0), std::min(all.y0, zone.rect.y0),
           std::max(all.x1, zone.rect.x1), std::max(all.y1, zone.rect.y1)};
  }
  return all;
}

}  // namespace underfoot
