// A value for the corners of a few of a grid's leaves, such as those along its rivers.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "format/hazard_leaves.hpp"

namespace underfoot {

/// The four ways from a corner to its neighbours. `way ^ 2` is the opposite way.
inline constexpr std::array<std::array<int32_t, 2>, 4> kCornerWays{
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};

/// A step beyond the west or south wraps round, to a corner that no grid has.
inline LeafIndex moved(LeafIndex from, int way) {
  return {from.x + kCornerWays[way][0], from.y + kCornerWays[way][1]};
}

/// Keeps its values in blocks of 8 x 8, which exist only once they are added.
template <class Value>
class SparseCorners {
 public:
  /// It has room for the corners from (0, 0) to `last`.
  explicit SparseCorners(LeafIndex last)
      : columns_(last.x / kLeafBlockSide + 1),
        rows_(last.y / kLeafBlockSide + 1),
        numbers_(size_t{columns_} * rows_) {}

  /// Adds the corner's block if need be, which moves all the values.
  Value& add(LeafIndex at) {
    uint32_t& number = numbers_[size_t{at.y / kLeafBlockSide} * columns_ + at.x / kLeafBlockSide];
    if (number == 0) blocks_.emplace_back(), number = blocks_.size();
    return blocks_[number - 1][at.bit_in_block()];
  }

  /// Null unless the corner's block was added.
  Value* find(LeafIndex at) {
    const uint32_t x = at.x / kLeafBlockSide, y = at.y / kLeafBlockSide;
    const uint32_t number = x < columns_ && y < rows_ ? numbers_[size_t{y} * columns_ + x] : 0;
    return number == 0 ? nullptr : &blocks_[number - 1][at.bit_in_block()];
  }

  /// Calls visit(corner, value) for each corner of each block, from the south-west or backwards.
  template <bool kBackwards = false, class Visit>
  void for_each(Visit&& visit) {
    for (uint32_t k = 0; k < numbers_.size(); ++k) {
      const uint32_t block = kBackwards ? numbers_.size() - 1 - k : k;
      if (numbers_[block] == 0) continue;
      const LeafIndex first{block % columns_ * kLeafBlockSide, block / columns_ * kLeafBlockSide};
      for (uint32_t step = 0; step < kLeavesPerBlock; ++step) {
        const uint32_t bit = kBackwards ? kLeavesPerBlock - 1 - step : step;
        visit(LeafIndex{first.x + bit % kLeafBlockSide, first.y + bit / kLeafBlockSide},
              blocks_[numbers_[block] - 1][bit]);
      }
    }
  }

 private:
  uint32_t columns_, rows_;
  std::vector<uint32_t> numbers_;  ///< Of each block in blocks_, plus 1.
  std::vector<std::array<Value, kLeavesPerBlock>> blocks_;
};

}  // namespace underfoot
