#include "compiler/readers/raster/kept_heights.hpp"

#include <tbb/parallel_for.h>

#include <bit>
#include <cmath>

#include "compiler/geo/grid.hpp"
#include "compiler/readers/byte_lists.hpp"
#include "format/file_layout.hpp"

namespace underfoot {
namespace {

/// Item 0 is the whole raster's. A block with filled posts has an item for their heights.
uint32_t item_of_block(size_t index) {
  return static_cast<uint32_t>(index + 1);
}

/// A void may be any NaN, so all count as one value. `posts` is how many had a height in the plan.
uint64_t checksum_of_heights(const Block& block, size_t posts) {
  if (posts == block.size()) return checksum_of(block.data(), sizeof block);
  Block alike = block;
  for (double& z : alike) z = std::isnan(z) ? INFINITY : z;
  return checksum_of(alike.data(), sizeof alike);
}

/// Calls visit() with the place in a Block of each post of `mask`.
template <class Visit>
void for_each_masked_post(const BlockMask& mask, const Visit& visit) {
  for (size_t j = 0; j < mask.size(); ++j) {
    for (uint64_t bits = mask[j]; bits != 0; bits &= bits - 1)
      visit(j * kBlockSide + std::countr_zero(bits));
  }
}

std::vector<uint64_t> checksums_of_blocks(const HeightGrid& grid) {
  const BlockStore& store = *grid.store;
  std::vector<uint64_t> checksums(store.blocks());
  tbb::parallel_for(0, store.blocks_down(), [&](int by) {
    BlockStore::Reader reader;
    for (int bx = 0; bx < store.blocks_across(); ++bx) {
      const size_t index = store.index(bx, by);
      checksums[index] = checksum_of_heights(reader.block(store, bx, by), grid.posts[index]);
    }
  });
  return checksums;
}

}  // namespace

void keep_heights(const HeightGrid& grid, const std::vector<double>& markers, Findings& findings) {
  const uint32_t topic = findings.next_topic();
  const BlockStore& store = *grid.store;
  ByteWriter whole;
  put_list(markers, whole);
  whole.put(grid.valid);
  whole.put(grid.filled);
  put_list(grid.posts, whole);
  put_list(checksums_of_blocks(grid), whole);
  BlockStore::Reader reader;
  for_each_in({0, 0, store.blocks_across(), store.blocks_down()}, [&](int bx, int by) {
    const BlockMask* filled = grid.voids.mask(bx, by);
    whole.put<uint8_t>(filled != nullptr ? 1 : 0);
    if (filled == nullptr) return;
    whole.put(*filled);
    const Block& block = reader.block(store, bx, by);
    ByteWriter heights;
    for_each_masked_post(*filled, [&](size_t post) { heights.put(block[post]); });
    findings.keep(topic, item_of_block(store.index(bx, by)), heights.take());
  });
  findings.keep(topic, 0, whole.take());
}

HeightGrid recall_heights(std::vector<RasterFile> files, const std::string& name,
                          const std::shared_ptr<Findings>& findings) {
  const uint32_t topic = findings->next_topic();
  const std::vector<uint8_t> bytes = findings->recall(topic, 0);
  ByteReader in(bytes);
  for (const double marker : get_list<double>(in)) {
    for (RasterFile& file : files) file.likely_voids.push_back(marker);
  }
  const auto mosaic =
      std::make_shared<const Mosaic>(std::move(files), Mosaic::Resampling::bilinear, name);
  const CellRect extent = mosaic->extent();
  const int across = blocks_for(extent.x1), down = blocks_for(extent.y1);
  HeightGrid grid{nullptr, PostSet::none(across, down), {}, in.get<CellRect>(), {}, false, {}, {}};
  grid.filled = in.get<int64_t>();
  grid.posts = get_list<uint16_t>(in);
  std::vector<uint64_t> checksums = get_list<uint64_t>(in);
  if (std::ssize(checksums) != int64_t{across} * down || grid.posts.size() != checksums.size() ||
      grid.valid.clipped(extent) != grid.valid)
    findings->refuse_change(name);
  for_each_in({0, 0, across, down}, [&](int bx, int by) {
    if (in.get<uint8_t>() != 0) grid.voids.set(bx, by, in.get<BlockMask>());
  });

  const auto fill = [=, filled = grid.voids, posts = grid.posts, checksums = std::move(checksums)](
                        int bx, int by, Block& block) {
    const size_t index = static_cast<size_t>(by) * across + bx;
    if (const BlockMask* mask = filled.mask(bx, by)) {
      const std::vector<uint8_t> kept = findings->recall(topic, item_of_block(index));
      ByteReader heights(kept);
      for_each_masked_post(*mask, [&](size_t post) { block[post] = heights.get<double>(); });
    }
    if (checksum_of_heights(block, posts[index]) != checksums[index]) findings->refuse_change(name);
  };
  grid.store = load_raster_on_demand(mosaic, extent, fill);
  return grid;
}

}  // namespace underfoot
