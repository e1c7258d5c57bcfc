// The surfaces at a point whose page is not resident.
#include <algorithm>
#include <bit>

#include "format/cut_summary.hpp"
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

void add_summary_planes(const uint32_t* summary, PagePoint at, Column& out) noexcept {
  const auto square = SummarySquare::at(summary, at.x >> kFractionBits, at.y >> kFractionBits);
  const uint32_t steps = 1U << (kFractionBits + square.shift);
  const double x = static_cast<double>(at.x % steps) / steps - 0.5,
               y = static_cast<double>(at.y % steps) / steps - 0.5;
  const auto cells = static_cast<float>(1 << square.shift);
  for (uint32_t layer = 0; layer < square.planes; ++layer) {
    const SummaryPlane plane = square[layer];
    const Height height{(plane.z + plane.rise_x * x + plane.rise_y * y) * kHeightUnit,
                        static_cast<float>(plane.rise_x) / cells,
                        static_cast<float>(plane.rise_y) / cells};
    out.insert({height, static_cast<uint16_t>(plane.cell), rounded_up(plane.error * kHeightUnit)});
  }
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
  return {interpolate<SurfaceKind::linear>(posts.data(), at), coarse.material,
          rounded_up((coarse.error + kRounding) * kHeightUnit)};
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

  if (is_cut_summary(first)) return add_summary_planes(first, at, out);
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
