#include "compiler/shards/share.hpp"

#include <algorithm>
#include <tuple>

namespace underfoot {
namespace {

/// A page with no ground costs about as much as this many cells with ground.
constexpr int64_t kWorkOfEmptyPage = kCellsPerPage / 4;

/// All of it is in integers, so that every machine divides the pages alike.
struct PageWork {
  uint64_t key;
  int64_t x, y;  ///< The page's centre, in cells of the finest level.
  int64_t work;
};

std::vector<PageWork> work_of_pages(const TerrainDescription& terrain) {
  std::vector<PageWork> pages;
  for (const PageKey key : terrain.page_keys()) {
    const int64_t half = int64_t{kPageCells / 2} << (key.level - terrain.finest_level);
    pages.push_back({key.packed(), (2 * int64_t{key.i} + 1) * half, (2 * int64_t{key.j} + 1) * half,
                     kWorkOfEmptyPage});
  }
  for (const Zone& zone : terrain.zones) {
    if (zone.name == kGapZoneName) continue;
    const CellRect cells = terrain.own_cells(zone);
    for_each_in(cells.coarsened(kPageShift), [&](int32_t i, int32_t j) {
      const PageKey key{zone.level, i, j};
      std::ranges::lower_bound(pages, key.packed(), {}, &PageWork::key)->work +=
          cells.clipped(key.cells()).area();
    });
  }
  return pages;
}

/// Sorts the pages along their longer side. Many rasters are stored in rows, so a square is sorted
/// from south to north.
void sort_lengthwise(std::span<PageWork> pages) {
  const auto length = [&](auto axis) {
    const auto [least, most] = std::ranges::minmax(pages, {}, axis);
    return most.*axis - least.*axis;
  };
  const bool by_x = length(&PageWork::x) > length(&PageWork::y);
  std::ranges::sort(pages, {}, [by_x](const PageWork& page) {
    return by_x ? std::tuple(page.x, page.y, page.key) : std::tuple(page.y, page.x, page.key);
  });
}

/// How many of the first pages have `part` of `whole` of the work.
size_t pages_for(std::span<const PageWork> pages, int64_t part, int64_t whole) {
  int64_t total = 0, taken = 0;
  for (const PageWork& page : pages) total += page.work;
  size_t count = 0;
  while (count < pages.size() && (taken + pages[count].work / 2) * whole <= total * part)
    taken += pages[count++].work;
  return count;
}

}  // namespace

std::vector<PageKey> share_of(const TerrainDescription& terrain, Shard shard) {
  std::vector<PageWork> all = work_of_pages(terrain);
  std::span<PageWork> pages = all;
  // Each round halves the shards and their ground, and goes on with the half that has this one.
  while (shard.count > 1 && !pages.empty()) {
    sort_lengthwise(pages);
    const uint32_t half = shard.count / 2;
    const size_t first = pages_for(pages, half, shard.count);
    const bool is_first = shard.index < half;
    pages = is_first ? pages.first(first) : pages.subspan(first);
    shard = is_first ? Shard{shard.index, half} : Shard{shard.index - half, shard.count - half};
  }
  std::ranges::sort(pages, {}, &PageWork::key);
  std::vector<PageKey> keys;
  keys.reserve(pages.size());
  for (const PageWork& page : pages) keys.push_back(PageKey::unpack(page.key));
  return keys;
}

}  // namespace underfoot
