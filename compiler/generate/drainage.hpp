// Where water goes on a height grid: flow directions, depression filling and accumulation.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/generate/plot.hpp"

namespace underfoot {

/// The eight ways to a neighbour: across the four edges, then across the four corners.
inline constexpr std::array<int, 8> kWayEast{1, 0, -1, 0, 1, -1, -1, 1};
inline constexpr std::array<int, 8> kWayNorth{0, 1, 0, -1, 1, 1, -1, -1};
inline constexpr uint8_t kOutlet = 8;

/// A forest in which every cell drains to an outlet.
struct Drainage {
  Plot<uint8_t> ways;           ///< To the neighbour that each cell drains to, or kOutlet.
  std::vector<uint32_t> order;  ///< Every cell, each after the one that it drains to.

  /// An outlet is its own receiver.
  uint32_t receiver(uint32_t cell) const {
    const uint8_t way = ways[cell];
    return way == kOutlet ? cell : cell + kWayNorth[way] * ways.width + kWayEast[way];
  }
};

enum class Rim { open, closed };

/// Water takes the steepest way down. It crosses a depression along its floor and leaves by its
/// lowest pass. Outlets are the cells at or under `sea_level`, those that are NaN, and cells of an
/// open rim that have no way down; a closed rim needs one of the others.
/// T is float or int32_t. Takes about 9 bytes and 0.1 microseconds a cell.
template <class T>
Drainage drain(const Plot<T>& heights, T sea_level, Rim rim = Rim::open);

/// Raises each depression to the height of its lowest pass.
void fill_depressions(Plot<float>& heights, const Drainage& drainage);

/// How many cells drain through each, itself included.
Plot<uint32_t> accumulate_flow(const Drainage& drainage);

}  // namespace underfoot
