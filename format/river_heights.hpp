// The river height: the continuous surface that a flood's stage counts from. It has a value at each
// corner of a leaf, and is bilinear in between. Its table is small enough to stay in shared memory,
// and a query reads it in a fixed number of steps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "format/hazard_leaves.hpp"

namespace underfoot {

/// Near rivers a block of 8 x 8 leaves has a record with the level of each of its corners.
/// Elsewhere the level is bilinear across the whole block.
struct RiverRecord {
  static constexpr uint32_t kSide = kLeafBlockSide + 1;

  int32_t least;
  uint16_t shift;  ///< 0 unless the block's levels span more than 64 m.
  std::array<uint16_t, size_t{kSide} * kSide> above_least;
};

/// A view of the table. It starts with an entry of two words for each block, row by row: the level
/// at the block's south-west corner, and the word at which its record starts, or 0.
class RiverHeights {
 public:
  static constexpr uint32_t kRecordWords = sizeof(RiverRecord) / sizeof(uint32_t);

  /// The blocks hold every corner of the grid, and the entries every corner of the blocks.
  static uint32_t entry_columns(const LeafGrid& grid) {
    return grid.columns() / kLeafBlockSide + 2;
  }
  static uint32_t entry_rows(const LeafGrid& grid) { return grid.rows() / kLeafBlockSide + 2; }
  static uint64_t blocks_of(const LeafGrid& grid) {
    return uint64_t{entry_columns(grid) - 1} * (entry_rows(grid) - 1);
  }
  static uint64_t words_for(const LeafGrid& grid, uint64_t records) {
    return uint64_t{2} * entry_columns(grid) * entry_rows(grid) + records * kRecordWords;
  }

  RiverHeights() = default;
  RiverHeights(const uint32_t* words, const LeafGrid& grid)
      : words_(words), columns_(entry_columns(grid)) {}
  /// If the table has room for a record for every block, prefetch() expects them all, in order.
  RiverHeights(std::span<const uint32_t> words, const LeafGrid& grid)
      : RiverHeights(words.data(), grid) {
    if (words.size() == words_for(grid, blocks_of(grid))) records_ = words_ + words_for(grid, 0);
  }

  /// In kLeafHeightUnit. The leaf lies in the grid, or just beyond its east or north edge.
  [[gnu::always_inline]] LeafCorners at(LeafIndex leaf) const noexcept {
    const uint32_t* south = entry_of(leaf);
    const int32_t x = leaf.x % kLeafBlockSide, y = leaf.y % kLeafBlockSide;
    if (south[1] != 0) {
      const auto* record = reinterpret_cast<const char*>(words_ + south[1]);
      const char* row = record + offset_of(leaf);
      const auto least = load<int32_t>(record);
      const int shift = load<uint16_t>(record + offsetof(RiverRecord, shift));
      const auto level = [&](size_t k) { return least + (load<uint16_t>(row + 2 * k) << shift); };
      return {level(0), level(1), level(RiverRecord::kSide), level(RiverRecord::kSide + 1)};
    }
    const uint32_t* north = south + size_t{2} * columns_;
    return between({int32_t(south[0]), int32_t(south[2]), int32_t(north[0]), int32_t(north[2])}, x,
                   y);
  }

  /// Where a record's place is known without its entry, a query waits for memory once, not twice.
  void prefetch(LeafIndex leaf) const noexcept {
    if (records_ == nullptr) return;
    const size_t block = leaf.y / kLeafBlockSide * (columns_ - 1) + leaf.x / kLeafBlockSide;
    const auto* record = reinterpret_cast<const char*>(records_ + block * kRecordWords);
    const char* row = record + offset_of(leaf);
    __builtin_prefetch(record);
    __builtin_prefetch(row);
    __builtin_prefetch(row + sizeof(uint16_t) * (RiverRecord::kSide + 1));
  }

  /// The levels of leaf (x, y) of a block that has no record, rounded to whole units.
  [[gnu::always_inline]] static LeafCorners between(const LeafCorners& block, int32_t x,
                                                    int32_t y) noexcept {
    const int64_t east = block[1] - block[0], north = block[2] - block[0];
    const int64_t twist = block[3] - block[2] - east;
    const int64_t per_x = 8 * east + twist * y, per_y = 8 * north + twist * x;
    const int64_t first = int64_t{64} * block[0] + 32 + per_x * x + 8 * north * y;
    return {int32_t(first >> 6), int32_t((first + per_x) >> 6), int32_t((first + per_y) >> 6),
            int32_t((first + per_x + per_y + twist) >> 6)};
  }

 private:
  template <class Value>
  static Value load(const char* bytes) noexcept {
    Value value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }
  static size_t offset_of(LeafIndex leaf) noexcept {
    return offsetof(RiverRecord, above_least) +
           sizeof(uint16_t) *
               (leaf.y % kLeafBlockSide * RiverRecord::kSide + leaf.x % kLeafBlockSide);
  }
  const uint32_t* entry_of(LeafIndex leaf) const noexcept {
    return words_ + size_t{2} * (leaf.y / kLeafBlockSide * columns_ + leaf.x / kLeafBlockSide);
  }

  const uint32_t *words_ = nullptr, *records_ = nullptr;
  uint32_t columns_ = 0;
};

}  // namespace underfoot
