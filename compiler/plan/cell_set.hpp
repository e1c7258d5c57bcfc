// A sparse set of the cells of one level, at about two bits a cell.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "format/lattice.hpp"

namespace underfoot {

inline constexpr int kCellBlockShift = 3;
inline constexpr int kCellBlockSide = 1 << kCellBlockShift;

/// Some of the 8 x 8 cells from (8 i, 8 j). Bit 8 b + a stands for cell (8 i + a, 8 j + b).
struct CellBlock {
  int32_t i = 0, j = 0;
  uint64_t mask = 0;

  CellRect rect() const {
    return {i * kCellBlockSide, j * kCellBlockSide, (i + 1) * kCellBlockSide,
            (j + 1) * kCellBlockSide};
  }
  /// The rectangle of the one cell that `bit` stands for.
  CellRect cell(int bit) const {
    const int32_t x = i * kCellBlockSide + bit % kCellBlockSide,
                  y = j * kCellBlockSide + bit / kCellBlockSide;
    return {x, y, x + 1, y + 1};
  }
  /// The bits of the cells of `cells` that lie in this block.
  uint64_t mask_of(const CellRect& cells) const;
};

template <class Visit>
void for_each_bit(uint64_t mask, Visit&& visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

class CellSet {
 public:
  CellSet() = default;
  /// Blocks may repeat, be empty and come in any order.
  explicit CellSet(std::vector<CellBlock> blocks);
  /// Every cell of the rectangles, which may overlap.
  explicit CellSet(std::span<const CellRect> rects);

  bool empty() const { return blocks_.empty(); }
  /// None is empty. By row, then column.
  const std::vector<CellBlock>& blocks() const { return blocks_; }

  CellSet joined(const CellSet& other) const;
  CellSet without(const CellSet& other) const;
  /// The cells of the next coarser level whose four quarters are all in the set.
  CellSet whole_parents() const;
  /// The parts of this set in `rect`.
  CellSet clipped(const CellRect& rect) const;

 private:
  std::vector<CellBlock> blocks_;
};

}  // namespace underfoot
