// The drainage of a landscape: Flow's D8 directions as a list, for filling and accumulation.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/derive/flow.hpp"

namespace underfoot {

/// A forest in which every cell drains to an outlet.
struct Drainage {
  Grid<uint8_t> ways;           ///< To the neighbour that each cell drains to, or kOutlet.
  std::vector<uint32_t> order;  ///< Every cell, each after the one that it drains to.

  /// An outlet is its own receiver.
  uint32_t receiver(uint32_t cell) const {
    const uint8_t way = ways[cell];
    return way == kOutlet ? cell : cell + kWayNorth[way] * ways.width() + kWayEast[way];
  }
};

/// The outlets are the cells at or under `sea_height`, and those of an open rim. Heights are in any
/// unit, and within Relief::kCeiling of 0.
Drainage drain(const Grid<int32_t>& heights, int32_t sea_height, Rim rim = Rim::open);

/// Raises each depression to the height of its lowest pass.
void fill_depressions(Grid<float>& heights, const Drainage& drainage);

/// How many cells drain through each, itself included.
Grid<uint32_t> accumulate_flow(const Drainage& drainage);

}  // namespace underfoot
