// Where a raster's blocks are kept.
#include "compiler/readers/raster/block_store.hpp"

#include <gtest/gtest.h>

namespace underfoot::testing::block_store_test {
namespace {

TEST(BlockStore, fetches_each_block_once_whether_or_not_memory_has_room_for_it) {
  constexpr int kBlocks = 8, kBlocksOfRoom = 3;
  // This store stays empty, but it claims most of the memory that rasters may use.
  const BlockStore other(0, 0, (kRasterMemoryBytes - kBlocksOfRoom * int64_t{sizeof(Block)}) / 8,
                         "other");
  BlockStore store(kBlocks * kBlockSide, kBlockSide, int64_t{kBlocks} * kBlockSide * kBlockSide,
                   "store");
  int fetches = 0;
  store.fetch_with([&](int bx, int by) {
    Block block;
    block.fill(bx / 2.0 + bx % 2 * 1e-9);
    store.write(bx, by, block);
    ++fetches;
  });
  BlockStore::Reader reader;
  for (const int bx : {5, 0, 7, 2, 1, 5, 4, 0, 3, 6, 2, 7, 1})
    EXPECT_EQ(reader.value(store, bx * kBlockSide + 9, 9), bx / 2.0 + bx % 2 * 1e-9) << bx;
  EXPECT_EQ(fetches, kBlocks);
}

}  // namespace
}  // namespace underfoot::testing::block_store_test
