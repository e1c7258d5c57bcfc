#include "compiler/plan/land_cover_zones.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>

#include "compiler/geo/hull.hpp"
#include "compiler/geo/snapping.hpp"
#include "format/page.hpp"

namespace underfoot {
namespace {

/// A side of a pixel takes up to a node and some of a line. The rest is room for the sources.
constexpr size_t kMostBordersInPage = kMaxCutBytes / 24,
                 kMostBordersInCell = kMaxCellPieces * 3 / 4;

bool is_crowded_with_pixels(BuildInput input, PageKey key) {
  const double spacing = input.lattice.spacing(key.level);
  const std::vector<const CoverRaster*> rasters =
      input.source.land_cover().rasters_finer_than(spacing);
  const auto borders_in = [&](const CellRect& cells) {
    size_t count = 0;
    for (const CoverRaster* raster : rasters)
      count += raster->count_borders(input.lattice.box(key.level, cells));
    return count;
  };
  const size_t all = borders_in(key.cells());
  if (all > kMostBordersInPage) return true;
  double across = 0;
  for (const CoverRaster* raster : rasters) across += spacing / raster->pixel_size() + 1;
  if (all <= kMostBordersInCell || across * across <= kMostBordersInCell) return false;
  bool is_crowded = false;
  for_each_in(key.cells(), [&](int32_t i, int32_t j) {
    is_crowded = is_crowded || borders_in(only(i, j)) > kMostBordersInCell;
  });
  return is_crowded;
}

}  // namespace

std::vector<ZoneRequest> land_cover_zones(BuildInput input,
                                          const std::vector<ZoneRequest>& others) {
  const Lattice& lattice = input.lattice;
  std::vector<ZoneRequest> added;
  // Each round halves the spacing of the pages that the round before left crowded.
  for (std::vector<ZoneRequest> round = others; !round.empty();) {
    std::vector<std::pair<PageKey, Box>> parts;
    std::map<uint64_t, size_t> places;
    std::vector<PageKey> keys;
    for (const auto& [name, box, level] : round) {
      const double spacing = lattice.spacing(level);
      if (input.source.land_cover().rasters_finer_than(spacing).empty() ||
          spacing / 2 < input.settings.min_spacing.value_or(0))
        continue;
      for_each_in(cells_over(lattice, level, box).coarsened(kPageShift),
                  [&, &box = box, level = level](int32_t i, int32_t j) {
                    const PageKey key{level, i, j};
                    if (places.try_emplace(key.packed(), keys.size()).second) keys.push_back(key);
                    parts.emplace_back(key, overlap_of(box, lattice.box(level, key.cells())));
                  });
    }
    std::vector<uint8_t> crowded(keys.size());
    tbb::parallel_for(size_t{0}, keys.size(), [&](size_t k) {
      crowded[k] = is_crowded_with_pixels(input, keys[k]) ? 1 : 0;
    });
    round.clear();
    for (const auto& [key, box] : parts) {
      if (crowded[places[key.packed()]] != 0) round.push_back({"land cover", box, key.level - 1});
    }
    added.insert(added.end(), round.begin(), round.end());
  }
  return added;
}

}  // namespace underfoot
