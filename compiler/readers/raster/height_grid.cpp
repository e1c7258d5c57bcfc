#include "compiler/readers/raster/height_grid.hpp"

#include <bit>
#include <mutex>

#include "compiler/readers/raster/tile_gaps.hpp"

namespace underfoot {
namespace {

struct Survey {
  BlockMask voids{};
  Interval range;
  bool has_blank = false;
};

Survey survey(const Block& block, double blank) {
  Survey out;
  for (int j = 0; j < kBlockSide; ++j) {
    Interval row;
    for (int i = 0; i < kBlockSide; ++i) {
      const double z = block[j * kBlockSide + i];
      if (std::islessgreater(z, blank)) {
        row.widen(z);
      } else if (z == blank) {
        out.has_blank = true;
      } else {
        out.voids[j] |= uint64_t{1} << i;
      }
    }
    out.range.widen(row);
  }
  return out;
}

/// Grows `rect`, which may be inside out, to hold the posts of a block that are not `voids`.
void add_valid_posts(const BlockMask& voids, int bx, int by, CellRect& rect) {
  for (int j = 0; j < kBlockSide; ++j) {
    if (~voids[j] == 0) continue;
    rect.x0 = std::min(rect.x0, bx * kBlockSide + std::countr_one(voids[j]));
    rect.x1 = std::max(rect.x1, (bx + 1) * kBlockSide - std::countl_one(voids[j]));
    rect.y0 = std::min(rect.y0, by * kBlockSide + j);
    rect.y1 = std::max(rect.y1, by * kBlockSide + j + 1);
  }
}

}  // namespace

HeightGrid read_heights(const Mosaic& mosaic, double blank, Reporter& reporter) {
  const CellRect& extent = mosaic.extent();
  check_raster_size(extent, mosaic.name());
  const int across = blocks_for(extent.x1), down = blocks_for(extent.y1);
  HeightGrid grid{nullptr,
                  PostSet(across, down),
                  std::vector<uint16_t>(static_cast<size_t>(across) * down),
                  {extent.x1, extent.y1, 0, 0},
                  {},
                  false,
                  {},
                  std::vector<Interval>(static_cast<size_t>(across) * down)};
  std::mutex mutex;
  const auto inspect = [&](int bx, int by, const Block& block) {
    const Survey found = survey(block, blank);
    const size_t posts = block.size() - count_posts(found.voids);
    grid.voids.set(bx, by, found.voids);
    grid.posts[static_cast<size_t>(by) * across + bx] = static_cast<uint16_t>(posts);
    grid.block_ranges[static_cast<size_t>(by) * across + bx] = found.range;
    const std::lock_guard lock(mutex);
    add_valid_posts(found.voids, bx, by, grid.valid);
    grid.range.widen(found.range);
    grid.has_blank = grid.has_blank || found.has_blank;
    return posts > 0;
  };
  LoadedRaster loaded = load_raster(mosaic, extent, inspect, reporter);
  grid.store = std::move(loaded.store);
  grid.likely_voids = std::move(loaded.likely_voids);
  return grid;
}

void HeightGrid::fill(const std::vector<CellRect>& tiles, Reporter& reporter) {
  const PostSet gaps = close_gaps(tiles, voids, *store);
  keep_enclosed(voids, posts_outside(tiles, *store));
  fill_voids(voids, *store, reporter);
  for (int by = 0; by < store->blocks_down(); ++by) {
    for (int bx = 0; bx < store->blocks_across(); ++bx) {
      if (const BlockMask* closed = gaps.mask(bx, by)) voids.add(bx, by, *closed);
      const BlockMask* mask = voids.mask(bx, by);
      const int count = mask != nullptr ? count_posts(*mask) : 0;
      posts[store->index(bx, by)] += count;
      filled += count;
    }
  }
}

}  // namespace underfoot
