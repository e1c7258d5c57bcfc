// A sparse set of the cells of one level, at about two bits a cell.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "format/lattice.hpp"

namespace underfoot {

inline constexpr int kPatchShift = 3;
inline constexpr int kPatchCells = 1 << kPatchShift;

/// Some of the 8 x 8 cells from (8 i, 8 j). Bit 8 b + a stands for cell (8 i + a, 8 j + b).
struct CellPatch {
  int32_t i = 0, j = 0;
  uint64_t mask = 0;

  CellRect rect() const {
    return {i * kPatchCells, j * kPatchCells, (i + 1) * kPatchCells, (j + 1) * kPatchCells};
  }
  /// The rectangle of the one cell that `bit` stands for.
  CellRect cell(int bit) const {
    const int32_t x = i * kPatchCells + bit % kPatchCells, y = j * kPatchCells + bit / kPatchCells;
    return {x, y, x + 1, y + 1};
  }
  /// The bits of the cells of `cells` that lie in this patch.
  uint64_t mask_of(const CellRect& cells) const;
};

template <class Visit>
void for_each_bit(uint64_t mask, Visit&& visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

class CellSet {
 public:
  CellSet() = default;
  /// Patches may repeat, be empty and come in any order.
  explicit CellSet(std::vector<CellPatch> patches);
  /// Every cell of the rectangles, which may overlap.
  explicit CellSet(std::span<const CellRect> rects);

  bool empty() const { return patches_.empty(); }
  /// None is empty. By row, then column.
  const std::vector<CellPatch>& patches() const { return patches_; }

  CellSet joined(const CellSet& other) const;
  CellSet without(const CellSet& other) const;
  /// The cells of the next coarser level whose four quarters are all in the set.
  CellSet whole_parents() const;
  /// The parts of this set in `rect`.
  CellSet clipped(const CellRect& rect) const;

 private:
  std::vector<CellPatch> patches_;
};

}  // namespace underfoot
