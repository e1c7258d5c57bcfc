#include "format/leaf_pages.hpp"

#include <algorithm>

namespace underfoot {

std::vector<PagePart> LeafPages::parts_in(const CellRect& leaves, size_t most) const {
  // Saturating, because a leaf or a page may be far wider than the terrain.
  const auto refined = [&](const CellRect& cells, int level) {
    const auto edge = [&](int64_t at) {
      return int32_t(
          std::clamp<int64_t>(at << (level - terrain.finest_level), -INT32_MAX, INT32_MAX));
    };
    return CellRect{edge(cells.x0), edge(cells.y0), edge(cells.x1), edge(cells.y1)};
  };
  std::vector<PagePart> parts;
  std::vector<std::pair<uint32_t, CellRect>> waiting{
      {0, refined(leaves, grid.level).clipped(extent)}};
  while (!waiting.empty() && parts.size() <= most) {
    const auto [place, rect] = waiting.back();
    waiting.pop_back();
    const ZoneNode node = zone_index[place];
    if (rect.empty()) continue;
    if ((node.link & ZoneNode::kLeaf) == 0) {
      CellRect before = rect, after = rect;
      const bool by_y = (node.link & ZoneNode::kSplitY) != 0;
      (by_y ? before.y1 : before.x1) = (by_y ? after.y0 : after.x0) = node.split;
      waiting.emplace_back((node.link >> 2) + 1, after.clipped(rect));
      waiting.emplace_back(node.link >> 2, before.clipped(rect));
      continue;
    }
    const int level = terrain.zones[node.link >> 2].level;
    const CellRect pages = rect.coarsened(level - terrain.finest_level + kPageShift);
    for (int32_t j = pages.y0; j < pages.y1 && parts.size() <= most; ++j) {
      for (int32_t i = pages.x0; i < pages.x1; ++i) {
        const PageKey key{level, i, j};
        parts.push_back({key, refined(key.cells(), level).clipped(rect)});
      }
    }
  }
  return parts;
}

CellRect cells_of_tile(const LeafGrid& grid, uint32_t tile) {
  const int32_t x = grid.cells.x0 + int32_t(tile % grid.tile_columns() * kLeafTileSide);
  const int32_t y = grid.cells.y0 + int32_t(tile / grid.tile_columns() * kLeafTileSide);
  const auto side = static_cast<int32_t>(kLeafTileSide);
  return CellRect{x, y, x + side, y + side}.clipped(grid.cells);
}

}  // namespace underfoot
