#include "format/terrain.hpp"

#include <algorithm>

namespace underfoot {

uint64_t TerrainDescription::count_posts() const {
  uint64_t posts = 0;
  for (const Zone& zone : zones) {
    const CellRect cells = own_cells(zone);
    posts += static_cast<uint64_t>(cells.x1 - cells.x0 + 1) * (cells.y1 - cells.y0 + 1);
  }
  return posts;
}

std::vector<PageKey> TerrainDescription::page_keys() const {
  if (endless()) return {};
  std::vector<uint64_t> packed;
  for (const Zone& zone : zones) {
    const CellRect pages = own_cells(zone).coarsened(kPageShift);
    for (int32_t j = pages.y0; j < pages.y1; ++j) {
      for (int32_t i = pages.x0; i < pages.x1; ++i) {
        packed.push_back(PageKey{zone.level, i, j}.packed());
      }
    }
  }
  std::sort(packed.begin(), packed.end());
  packed.erase(std::unique(packed.begin(), packed.end()), packed.end());
  std::vector<PageKey> keys(packed.size());
  std::transform(packed.begin(), packed.end(), keys.begin(), PageKey::unpack);
  return keys;
}

}  // namespace underfoot
