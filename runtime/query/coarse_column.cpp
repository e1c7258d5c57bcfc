#include "runtime/query/coarse_column.hpp"

#include <algorithm>
#include <bit>

#include "runtime/query/coarse_world.hpp"

namespace underfoot {

namespace {

ColumnSurface evaluate_summary(const uint32_t* record, PagePoint at) noexcept {
  const auto head = std::bit_cast<SummaryHead>(record[0]);
  const int patch_bits = kFractionBits + kPageShift - head.detail, side = (1 << head.detail) + 1;
  const uint32_t* corner =
      record + kResidentSummaryHeadWords + (at.y >> patch_bits) * side + (at.x >> patch_bits);
  const auto post = [&](int offset) { return double{1} * static_cast<int32_t>(corner[offset]); };
  const auto fraction = [&](uint32_t coordinate) {
    return static_cast<double>(coordinate & ((1U << patch_bits) - 1)) / (1U << patch_bits);
  };
  const double fx = fraction(at.x), fy = fraction(at.y);
  const double east = post(1) - post(0), north = post(side) - post(0);
  const double twist = post(side + 1) - post(side) - east;
  const double cells = kPageCells >> head.detail;
  const Height height{(post(0) + east * fx + (north + twist * fx) * fy) * kHeightUnit,
                      static_cast<float>((east + twist * fy) / cells),
                      static_cast<float>((north + twist * fx) / cells)};
  return {height, head.cell, rounded_up(record[1] * kHeightUnit)};
}

}  // namespace

void read_coarse_column(const Cursor& cursor, Position p, Column& out) noexcept {
  const TerrainView& view = cursor.view;
  const PagePoint at = cursor.window.point(p);
  if (!view.recipe.empty()) {
    return out.insert(coarse_world_surface(view.recipe, PageKey::unpack(cursor.window.key), at));
  }
  // The database was checked to have a page, and so a summary, for every part of every zone.
  const auto key =
      std::lower_bound(view.summary_keys.begin(), view.summary_keys.end(), cursor.window.key);
  const uint32_t* first = &view.summary_words[view.summary_starts[key - view.summary_keys.begin()]];

  const uint32_t* record = first;
  for (int left = std::bit_cast<SummaryHead>(*first).masked_sheets; left > 0; --left) {
    const uint32_t* mask = record + kResidentSummaryHeadWords +
                           summary_posts(std::bit_cast<SummaryHead>(*record).detail);
    if ((mask[at.cell() / 32] >> at.cell() % 32 & 1) != 0) out.insert(evaluate_summary(record, at));
    record = mask + kMaskWords;
  }
  if (out.count == 0) out.insert(evaluate_summary(first, at));
}

}  // namespace underfoot
