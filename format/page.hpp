// A page: 64 x 64 cells of one level, as sheets and cut cells. The unit of storage and of loading.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "format/cuts.hpp"
#include "format/lattice.hpp"

namespace underfoot {

inline constexpr int kPageShift = 6;
inline constexpr int kPageCells = 1 << kPageShift;
inline constexpr int kCellsPerPage = kPageCells * kPageCells;
/// Posts -1 to 65 on each axis: the border, and the ring beyond it that a smooth surface reads.
inline constexpr int kPageStride = kPageCells + 3;
inline constexpr int kMaxSheets = 16;

/// Page (i, j) holds the cells from (64 i, 64 j) of its level, for every zone of that level there.
struct PageKey {
  int32_t level = 0, i = 0, j = 0;

  /// Never 0. Orders pages by level, then row, then column.
  constexpr uint64_t packed() const {
    return uint64_t(level + kLevelBias) << 56 | uint64_t(j + kIndexBias) << 28 |
           uint64_t(i + kIndexBias);
  }
  static constexpr PageKey unpack(uint64_t bits) {
    return {int32_t(bits >> 56) - kLevelBias, int32_t(bits & kIndexMask) - kIndexBias,
            int32_t(bits >> 28 & kIndexMask) - kIndexBias};
  }
  /// Its cells, counted in its own level.
  CellRect cells() const {
    return {i * kPageCells, j * kPageCells, (i + 1) * kPageCells, (j + 1) * kPageCells};
  }
  bool operator==(const PageKey&) const = default;

  static constexpr int32_t kLevelBias = 128;
  static constexpr int32_t kIndexBias = 1 << 27;
  static constexpr uint64_t kIndexMask = (uint64_t{1} << 28) - 1;
};

/// "page (3, -2) of level 0", for messages.
std::string describe(PageKey key);

/// A cell of a sheet is a material id and these flags.
namespace cell {
inline constexpr uint16_t kMaterialMask = 0x03FF;
inline constexpr uint16_t kDeck = 0x0400;         ///< Above the outdoor ground.
inline constexpr uint16_t kUnderground = 0x0800;  ///< Under the outdoor ground.
inline constexpr uint16_t kFilled = 0x1000;       ///< The source had a void here.
inline constexpr uint16_t kOutside = 0x2000;      ///< No terrain; heights follow the nearest.
inline constexpr uint16_t kAbsent = 0x4000;       ///< This sheet has no surface here.
inline constexpr uint16_t kCut = 0x8000;  ///< The cell is cut, and a piece of it reads this sheet.
}  // namespace cell

/// One height grid with its mask. A post is *used* if a cell that is not absent reads it: its four
/// corners on a linear surface, and the 4 x 4 posts around it on a smooth one. The values of other
/// posts mean nothing and are not stored.
struct Sheet {
  std::array<int32_t, kPageStride * kPageStride>
      posts;  ///< In kHeightUnit; rows run south to north.
  std::array<uint16_t, kPageCells * kPageCells> cells;

  static constexpr int post_index(int i, int j) { return (j + 1) * kPageStride + i + 1; }
  int32_t& post(int i, int j) { return posts[post_index(i, j)]; }
  int32_t post(int i, int j) const { return posts[post_index(i, j)]; }
  uint16_t& cell(int i, int j) { return cells[j * kPageCells + i]; }
  uint16_t cell(int i, int j) const { return cells[j * kPageCells + i]; }
  bool has(int i, int j) const { return (cell(i, j) & cell::kAbsent) == 0; }

  /// Makes every cell absent and every post 0.
  void clear() {
    posts.fill(0);
    cells.fill(cell::kAbsent);
  }
};

/// Sheets are in no order. Every cell that overlaps a zone of the page's level is either cut, or
/// present in at least one sheet, and an outside cell in exactly one. Other cells may be absent
/// from all.
struct Page {
  PageKey key;
  std::vector<Sheet> sheets;  ///< 1 to kMaxSheets.
  Cuts cuts{};

  /// Null unless the cell is cut.
  const CutCell* cut_cell(int i, int j) const {
    const uint16_t number = cuts.empty() ? 0 : cuts.cell_numbers[j * kPageCells + i];
    return number == 0 ? nullptr : &cuts.cells[number - 1];
  }
};

/// How far beyond a cell's corners its surface reads posts.
constexpr int apron_of(SurfaceKind surface) {
  return surface == SurfaceKind::smooth ? 1 : 0;
}

/// In metres, at a `fraction` of the way across cell (i, j).
double height_in_cell(const Sheet& sheet, SurfaceKind surface, int i, int j, Point fraction);

/// The smallest rectangle around a sheet's present cells; empty if it has none.
CellRect present_cells(const Sheet& sheet);

/// 1 for each used post and 0 for the others, indexed as Sheet::posts is.
using PostMask = std::array<uint8_t, kPageStride * kPageStride>;
PostMask used_posts(const Sheet& sheet, SurfaceKind surface);

}  // namespace underfoot
