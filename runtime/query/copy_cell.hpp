// Makes a CachedCell from the current page.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>

#include "runtime/query/locate.hpp"
#include "runtime/query/overlay_query.hpp"

namespace underfoot {

/// In kHeightUnit.
struct PostRange {
  int64_t low, high;
};

/// Holds every height that is interpolated in the cell. Linear and smooth surfaces are both
/// weighted means of their posts, and the margin covers what floats can lose.
template <SurfaceKind kSurface>
UF_INLINE PostRange range_of_cell(const int32_t* south_west) noexcept {
  constexpr int kApron = apron_of(kSurface);
  int32_t low = INT32_MAX, high = INT32_MIN;
#pragma GCC unroll 4
  for (int j = -kApron; j <= 1 + kApron; ++j) {
#pragma GCC unroll 4
    for (int i = -kApron; i <= 1 + kApron; ++i) {
      const int32_t post = read_racing(south_west + j * kPageStride + i);
      low = std::min(low, post), high = std::max(high, post);
    }
  }
  const int64_t margin = 1 + ((int64_t{high} - low) >> 16);
  return {low - margin, high + margin};
}

/// The sheet that a query takes anywhere in a cell, as long as its limit lies between that sheet
/// and the ceiling.
struct SheetOfCell {
  const int32_t* post = nullptr;
  uint32_t cell = cell::kAbsent;  ///< Stays so if there is no such sheet near `limit`.
  uint32_t layer = 0;
  double ceiling = INFINITY;
};

template <SurfaceKind kSurface>
UF_INLINE SheetOfCell choose_sheet_of_cell(const Cursor& cursor, PagePoint at,
                                           double limit) noexcept {
  const uint32_t post = at.post(), cell_index = at.cell();
  SheetOfCell chosen;
  PostRange own{INT64_MIN, INT64_MIN};
  int64_t top_of_others = INT64_MIN;
  SurfaceChoice choice{limit};
  for_each_sheet(
      cursor.slots,
      cursor.page.slot, [&](const int32_t* posts, CellSource cells) __attribute__((always_inline)) {
        const uint16_t code = read_racing(cells.at(cell_index));
        if ((code & cell::kAbsent) != 0) return;
        PostRange range = range_of_cell<kSurface>(posts + post);
        const double low = static_cast<double>(range.low) * kHeightUnit;
        if (!is_in_reach(low, limit)) {
          chosen.ceiling = std::min(chosen.ceiling, low);
          return;
        }
        if (choice.offer(low)) {
          std::swap(range, own);
          chosen.post = posts + post, chosen.cell = code;
        }
        top_of_others = std::max(top_of_others, range.high);
      });
  // Where sheets may cross inside the cell, no one of them serves all of it.
  if (top_of_others >= own.low) chosen.cell = cell::kAbsent;
  chosen.layer = choice.in_reach - 1;
  return chosen;
}

/// The log2 of the side of the widest aligned square around `p` that lies in `rect`.
UF_INLINE uint32_t widest_square_in(const PositionRect& rect, Position p) noexcept {
  const uint64_t nearest = std::min({p.x ^ (rect.x0 - 1), p.x ^ (rect.x0 + rect.width),
                                     p.y ^ (rect.y0 - 1), p.y ^ (rect.y0 + rect.height)});
  return std::bit_width(nearest | 1) - 1;
}

/// What a copy holds besides the shape of its surface.
struct CopiedSurface {
  uint32_t cell, layer;
  double ceiling;
  uint32_t square_shift;  ///< The log2 of the side of the square that it serves.
};

/// `leaf` is null unless the overlay is active.
template <SurfaceKind kSurface>
UF_INLINE void fill_copy(const Cursor& cursor, Position p, OverlayStamp stamp,
                         const CachedLeaf* leaf, CopiedSurface surface, const four::Shape& shape,
                         CachedCell& out) noexcept {
  if (leaf == nullptr) {
    // Without an active overlay the other conditions are never read.
    const four::Words dry = without_events(cursor, surface.cell, surface.layer).dry.joined();
    std::memcpy(&out.conditions.dry, &dry, sizeof dry);
  } else {
    surface.square_shift = std::min(surface.square_shift, cursor.overlay.shift);
    out.conditions = conditions_in(cursor, *leaf, surface.cell, surface.layer);
  }
  out.inside = four::Longs{p.x, p.y};
  out.square_mask = four::Longs{} + (UINT64_MAX << surface.square_shift);
  out.fraction_shifts = four::Longs{} + (64 - (cursor.page.shift + kFractionBits));
  out.stamp = stamp.bits;
  out.ceiling = surface.ceiling;
  out.set_surface<kSurface>(shape, cursor.page.slope_scale);
}

/// For a point in the current page. kPlain: that has one sheet, and no event is active. Returns the
/// surface's material and flags. None, with
/// `out` as it was, if answers there need a flag or a search for patches, or the page has changed.
template <SurfaceKind kSurface, bool kPlain>
UF_INLINE std::optional<uint32_t> copy_cell(Cursor& cursor, Position p, OverlayStamp stamp,
                                            double limit, CachedCell& out) noexcept {
  const CurrentPage& page = cursor.page;
  const CachedLeaf* leaf = nullptr;
  if (!kPlain && stamp.active() && (leaf = find_leaf(cursor, stamp, p)) == nullptr) return {};

  const PagePoint at = page.point(p);
  const SheetOfCell sheet =
      !kPlain && page.cells.cells == nullptr
          ? choose_sheet_of_cell<kSurface>(cursor, at, limit)
          : SheetOfCell{page.posts + at.post(), read_racing(page.cells.at(at.cell()))};
  if ((sheet.cell & kNeedsGeneralPath) != 0) return {};
  four::Shape shape;
  four::read_shape<kSurface>(sheet.post, shape);
  if (!page.is_intact()) return {};

  const uint32_t cell_shift = page.shift + kFractionBits;
  // A finer zone may have taken a part of the cell.
  const uint32_t square_shift =
      page.shift == 0 ? cell_shift : std::min(cell_shift, widest_square_in(page.rect, p));
  fill_copy<kSurface>(cursor, p, stamp, leaf,
                      {sheet.cell, sheet.layer, sheet.ceiling, square_shift}, shape, out);
  return sheet.cell;
}

}  // namespace underfoot
