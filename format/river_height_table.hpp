// Makes the table of river heights, and stores it. docs/internals/format.md gives the bytes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/river_heights.hpp"

namespace underfoot {

/// The levels of a block's 9 x 9 corners, row by row.
using BlockHeights = std::array<int32_t, size_t{RiverRecord::kSide} * RiverRecord::kSide>;

/// Owns the words that RiverHeights reads.
class RiverHeightTable {
 public:
  /// Of a terrain with no rivers.
  RiverHeightTable() = default;
  /// Every level is 0.
  explicit RiverHeightTable(const LeafGrid& grid);
  /// Throws Error if the bytes are malformed, or do not have that many records.
  RiverHeightTable(const LeafGrid& grid, uint32_t records, std::span<const uint8_t> bytes);

  std::vector<uint8_t> compress() const;

  bool empty() const { return words_.empty(); }
  uint32_t records() const { return records_; }
  std::span<const uint32_t> words() const { return words_; }
  /// As RiverHeights::at(), and 0 if the table is empty.
  LeafCorners at(LeafIndex leaf) const {
    return empty() ? LeafCorners{} : RiverHeights(words_.data(), grid_).at(leaf);
  }

  /// In all of these, x and y count blocks.
  int32_t corner(uint32_t x, uint32_t y) const { return static_cast<int32_t>(words_[entry(x, y)]); }
  bool has_record(uint32_t x, uint32_t y) const { return words_[entry(x, y) + 1] != 0; }
  BlockHeights block(uint32_t x, uint32_t y) const;
  void set_corner(uint32_t x, uint32_t y, int32_t level) { words_[entry(x, y)] = level; }
  /// Call it once the corners are set. Adds a record, unless they give these levels already.
  void set_block(uint32_t x, uint32_t y, const BlockHeights& levels);
  /// The same, but it always adds one.
  void add_record(uint32_t x, uint32_t y, const BlockHeights& levels);

 private:
  size_t entry(uint32_t x, uint32_t y) const {
    return 2 * (size_t{y} * RiverHeights::entry_columns(grid_) + x);
  }
  uint32_t expected_corner(uint32_t x, uint32_t y) const;
  BlockHeights between_corners(uint32_t x, uint32_t y) const;

  LeafGrid grid_;
  uint32_t records_ = 0;
  std::vector<uint32_t> words_;
};

}  // namespace underfoot
