// Zones cut into pieces of about one size, which are verify's units of work.
#pragma once

#include <algorithm>
#include <vector>

#include "compiler/geo/hull.hpp"
#include "format/terrain.hpp"

namespace underfoot {

/// What one zone has of a square of 64 x 64 cells of some level.
struct Piece {
  uint32_t zone = 0;
  PageKey square;

  CellRect cells(const TerrainDescription& terrain) const {
    return cells_of(terrain, terrain.zones[zone], square.level).clipped(square.cells());
  }
  Box box(const TerrainDescription& terrain) const {
    return overlap_of(terrain.bounds(terrain.zones[zone]),
                      terrain.lattice.box(square.level, square.cells()));
  }

  /// `level` may be finer than the terrain's finest, as long as its cells can be numbered.
  static CellRect cells_of(const TerrainDescription& terrain, const Zone& zone, int level) {
    const int shift = level - terrain.finest_level;
    if (shift >= 0) return zone.rect.coarsened(shift);
    const int32_t times = 1 << -shift;
    return {zone.rect.x0 * times, zone.rect.y0 * times, zone.rect.x1 * times, zone.rect.y1 * times};
  }
};

/// Each zone is cut at its own level, where squares are pages, or at `coarsest` if that is finer.
/// In the order of the squares' keys.
inline std::vector<Piece> pieces_of(const TerrainDescription& terrain, int coarsest = kMaxLevel) {
  std::vector<Piece> pieces;
  for (uint32_t id = 0; id < terrain.zones.size(); ++id) {
    const int level = std::min(terrain.zones[id].level, coarsest);
    const CellRect span = Piece::cells_of(terrain, terrain.zones[id], level).coarsened(kPageShift);
    for (int32_t j = span.y0; j < span.y1; ++j) {
      for (int32_t i = span.x0; i < span.x1; ++i) pieces.push_back({id, {level, i, j}});
    }
  }
  std::sort(pieces.begin(), pieces.end(), [](const Piece& a, const Piece& b) {
    return std::pair(a.square.packed(), a.zone) < std::pair(b.square.packed(), b.zone);
  });
  return pieces;
}

}  // namespace underfoot
