#include "compiler/pages/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "base/error.hpp"
#include "compiler/pages/grid.hpp"

namespace underfoot {
namespace {

constexpr const char* kHeightAdvice =
    "check the source's `nodata`, `z_units` and `z_offset`, and that `spacing` is less than its "
    "size";

[[noreturn]] void refuse(BuildInput input, Point place, const std::string& cause) {
  throw Error(fmt::format("{}: at ({:.3f}, {:.3f}): {}", input.settings.file.string(), place.x,
                          place.y, cause));
}

}  // namespace

void refuse_surfaces(BuildInput input, Point place) {
  refuse(input, place,
         fmt::format(
             "more than {} surfaces overlap; leave some out with `exclude`, or raise `clearance`",
             kMaxSheets));
}

void refuse_sheets(BuildInput input, Point place) {
  refuse(input, place,
         fmt::format("more than {} rasters and roads overlap or meet in one cell; leave some out, "
                     "or give this place a finer [[zone]]",
                     kMaxSheets));
}

void refuse_crowded_cell(BuildInput input, Point page_corner) {
  refuse(input, page_corner,
         "thousands of zones cut through one cell of the page that begins here; draw fewer, or "
         "give the ground around them a finer spacing");
}

void refuse_height(BuildInput input, Point place, double height) {
  refuse(input, place,
         fmt::format("a height of {:g} m is not within {:g} m of zero; {}", height, kMaxHeight,
                     kHeightAdvice));
}

void check_cell_spans(BuildInput input, const Page& page) {
  constexpr double kMaxSpan = kMaxHeight / 2;
  const int apron = apron_of(input.settings.surface);
  for (const Sheet& sheet : page.sheets) {
    const auto span_of = [&](const CellRect& posts) {
      int32_t low = INT32_MAX, high = INT32_MIN;
      for_each_in(posts, [&](int32_t i, int32_t j) {
        low = std::min(low, sheet.post(i, j));
        high = std::max(high, sheet.post(i, j));
      });
      return (static_cast<double>(high) - low) * kHeightUnit;
    };
    const CellRect cells{0, 0, kPageCells, kPageCells};
    if (span_of(widened(cells, apron, apron + 1)) <= kMaxSpan) continue;
    for_each_in(cells, [&](int32_t i, int32_t j) {
      if (!sheet.has(i, j)) return;
      const double span = span_of(widened(only(i, j), apron, apron + 1));
      if (span <= kMaxSpan) return;
      const CellRect first = page.key.cells();
      refuse(input, input.lattice.post(page.key.level, first.x0 + i, first.y0 + j),
             fmt::format("heights differ by {:g} m within one cell, and the limit is {:g} m; {}",
                         span, kMaxSpan, kHeightAdvice));
    });
  }
}

}  // namespace underfoot
