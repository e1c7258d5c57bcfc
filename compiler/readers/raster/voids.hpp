// Voids: those that reach a raster's rim or a missing tile stay empty, and the others are filled.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/readers/raster/block_store.hpp"

namespace underfoot {

/// Bit i of word j stands for the post in column i and row j of a block.
using BlockMask = std::array<uint64_t, kBlockSide>;

/// Some of a raster's posts. Only a block that is partly in the set takes memory.
class PostSet {
 public:
  /// Has every post of the blocks.
  PostSet(int blocks_across, int blocks_down);
  static PostSet none(int blocks_across, int blocks_down);

  int blocks_across() const { return across_; }
  int blocks_down() const { return down_; }
  bool empty() const { return std::ranges::count(masks_, nullptr) == std::ssize(masks_); }
  /// Null if the block has no post in the set.
  const BlockMask* mask(int bx, int by) const { return masks_[index(bx, by)].get(); }
  bool has_all(int bx, int by) const { return masks_[index(bx, by)] == full_; }
  bool has(int column, int row) const {
    const BlockMask* bits = mask(column >> kBlockShift, row >> kBlockShift);
    return bits != nullptr && ((*bits)[row % kBlockSide] >> (column % kBlockSide) & 1) != 0;
  }
  /// Threads may set different blocks at once.
  void set(int bx, int by, const BlockMask& mask);
  void add(int bx, int by, BlockMask posts);
  void remove(int bx, int by, BlockMask posts);

 private:
  size_t index(int bx, int by) const { return static_cast<size_t>(by) * across_ + bx; }

  int across_, down_;
  std::shared_ptr<const BlockMask> full_;
  std::vector<std::shared_ptr<const BlockMask>> masks_;
};

int count_posts(const BlockMask& mask);

/// Takes out of `voids` every post that is joined to the rim or to a void of `open`, along rows and
/// columns, by others.
void keep_enclosed(PostSet& voids, const PostSet& open);

/// Gives each post of `enclosed` a height from the void's edge. A plane stays a plane, and no
/// height lies outside the range of that edge.
void fill_voids(const PostSet& enclosed, BlockStore& store, Reporter& reporter);

}  // namespace underfoot
