// The surfaces at a point whose page is not resident.
#include <algorithm>
#include <bit>

#include "format/world/world.hpp"
#include "runtime/query/column.hpp"

namespace underfoot {

namespace {

ColumnSurface evaluate_summary(const uint32_t* record, PagePoint at) noexcept {
  const auto head = std::bit_cast<SummaryHead>(record[0]);
  const int square_bits = kFractionBits + kPageShift - head.detail, side = (1 << head.detail) + 1;
  const uint32_t* corner =
      record + kResidentSummaryHeadWords + (at.y >> square_bits) * side + (at.x >> square_bits);
  const auto post = [&](int offset) { return double{1} * static_cast<int32_t>(corner[offset]); };
  const auto fraction = [&](uint32_t coordinate) {
    return static_cast<double>(coordinate & ((1U << square_bits) - 1)) / (1U << square_bits);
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

/// An endless world has no summaries. Its largest octaves give the height, and the amplitudes of
/// the others bound the error. The loader has checked `recipe`.
ColumnSurface coarse_world_surface(std::span<const uint8_t> recipe, PageKey page,
                                   PagePoint at) noexcept {
  const CellRect cells = page.cells();
  const world::CoarseCell coarse = world::coarse_cell(
      world::trusted_recipe(recipe), cells.x0 + static_cast<int32_t>(at.x >> kFractionBits),
      cells.y0 + static_cast<int32_t>(at.y >> kFractionBits));
  std::array<int32_t, kPageStride + 2> posts{coarse.posts[0], coarse.posts[1]};
  posts[kPageStride] = coarse.posts[2];
  posts[kPageStride + 1] = coarse.posts[3];
  // Both this answer and the exact one are interpolated in floats.
  constexpr int32_t kRounding = 4;
  return {interpolate<SurfaceKind::linear>(posts.data(), fraction_of(at.x), fraction_of(at.y)),
          coarse.material, rounded_up((coarse.error + kRounding) * kHeightUnit)};
}

}  // namespace

void read_coarse_column(const Cursor& cursor, Position p, Column& out) noexcept {
  const TerrainView& view = cursor.view;
  const PagePoint at = cursor.page.point(p);
  if (!view.recipe.empty()) {
    return out.insert(coarse_world_surface(view.recipe, PageKey::unpack(cursor.page.key), at));
  }
  // The database was checked to have a page, and so a summary, for every part of every zone.
  const auto key =
      std::lower_bound(view.summary_keys.begin(), view.summary_keys.end(), cursor.page.key);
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
