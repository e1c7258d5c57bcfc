#include "format/page.hpp"

#include <algorithm>

#include "format/spline.hpp"

namespace underfoot {

std::string describe(PageKey key) {
  return "page (" + std::to_string(key.i) + ", " + std::to_string(key.j) + ") of level " +
         std::to_string(key.level);
}

namespace {

bool row_is_whole(const Sheet& sheet, int j) {
  uint16_t flags = 0;
  for (int i = 0; i < kPageCells; ++i) flags |= sheet.cell(i, j);
  return (flags & cell::kAbsent) == 0;
}

}  // namespace

double height_in_cell(const Sheet& sheet, SurfaceKind surface, int i, int j, Point fraction) {
  if (surface == SurfaceKind::linear) {
    const auto along_row = [&](int row) {
      return sheet.post(i, row) * (1 - fraction.x) + sheet.post(i + 1, row) * fraction.x;
    };
    return (along_row(j) * (1 - fraction.y) + along_row(j + 1) * fraction.y) * kHeightUnit;
  }
  const auto across = spline_weights(fraction.x), up = spline_weights(fraction.y);
  double sum = 0;
  for (int y = 0; y < 4; ++y) {
    for (int x = 0; x < 4; ++x) sum += across[x] * up[y] * sheet.post(i + x - 1, j + y - 1);
  }
  return sum * kHeightUnit;
}

CellRect present_cells(const Sheet& sheet) {
  CellRect rect{kPageCells, kPageCells, 0, 0};
  for (int j = 0; j < kPageCells; ++j) {
    int first = 0, end = kPageCells;
    while (first < end && !sheet.has(first, j)) ++first;
    if (first == end) continue;
    while (!sheet.has(end - 1, j)) --end;
    rect = {std::min(rect.x0, first), std::min(rect.y0, j), std::max(rect.x1, end), j + 1};
  }
  return rect.empty() ? CellRect{} : rect;
}

PostMask used_posts(const Sheet& sheet, SurfaceKind surface) {
  const int apron = apron_of(surface);
  PostMask used{};
  const auto mark_run = [&](int first, int end, int j) {
    for (int row = j - apron; row <= j + 1 + apron; ++row) {
      std::fill_n(&used[Sheet::post_index(first - apron, row)], end - first + 1 + 2 * apron, 1);
    }
  };
  for (int j = 0; j < kPageCells; ++j) {
    if (row_is_whole(sheet, j)) {
      mark_run(0, kPageCells, j);
      continue;
    }
    for (int i = 0; i < kPageCells; ++i) {
      const int first = i;
      while (i < kPageCells && sheet.has(i, j)) ++i;
      if (i > first) mark_run(first, i, j);
    }
  }
  return used;
}

}  // namespace underfoot
