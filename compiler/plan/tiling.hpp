// Cuts overlapping rectangles into tiles that cover one rectangle exactly.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "format/lattice.hpp"

namespace underfoot {

/// A rectangle that competes for the cells under it.
struct Claim {
  CellRect rect;
  uint32_t label = 0;
  bool by_user = false;
  bool exclusive = false;  ///< Only a user's claims count here. Implies `by_user`.
};

struct Tile {
  CellRect rect;
  uint32_t label = 0;
};

/// Gives each cell of `extent` the label of the first claim that counts there, or else `unclaimed`,
/// and joins cells of one label into few tiles, ordered south to north and then west to east.
/// Returns nothing if that takes more than `limit` tiles.
std::optional<std::vector<Tile>> cut_tiles(const CellRect& extent, std::span<const Claim> claims,
                                           uint32_t unclaimed, size_t limit);

}  // namespace underfoot
