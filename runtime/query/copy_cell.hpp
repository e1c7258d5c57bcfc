// Makes a KnownCell from the window's page.
#pragma once

#include <algorithm>
#include <bit>

#include "runtime/query/locate.hpp"
#include "runtime/query/overlay_query.hpp"
#include "runtime/query/point_query.hpp"

namespace underfoot {

/// In kHeightUnit.
struct PostRange {
  int64_t low, high;
};

/// Holds every height that is interpolated in the cell: both surfaces are means of their posts, and
/// the margin is more than floats can lose.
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

/// The sheet that every query in a cell takes, if its limit lies between that and the ceiling.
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
  uint32_t in_reach = 0;
  for_each_sheet(
      cursor.slots, cursor.window.slot,
      [&](const int32_t* posts, CellSource cells) __attribute__((always_inline)) {
        const uint16_t code = read_racing(cells.at(cell_index));
        if ((code & cell::kAbsent) != 0) return;
        PostRange range = range_of_cell<kSurface>(posts + post);
        const double low = static_cast<double>(range.low) * kHeightUnit;
        if (!(low <= limit)) {
          chosen.ceiling = std::min(chosen.ceiling, low);
          return;
        }
        ++in_reach;
        if (range.low > own.low) {
          std::swap(range, own);
          chosen.post = posts + post, chosen.cell = code;
        }
        top_of_others = std::max(top_of_others, range.high);
      });
  if (top_of_others >= own.low) chosen.cell = cell::kAbsent;
  chosen.layer = in_reach - 1;
  return chosen;
}

/// The log2 of the side of the widest aligned square around `p` that lies in `rect`.
UF_INLINE uint32_t widest_square_in(const PositionRect& rect, Position p) noexcept {
  const uint64_t nearest = std::min({p.x ^ (rect.x0 - 1), p.x ^ (rect.x0 + rect.width),
                                     p.y ^ (rect.y0 - 1), p.y ^ (rect.y0 + rect.height)});
  return std::bit_width(nearest | 1) - 1;
}

/// For a point in the window, which has one sheet and no overlay if kPlain. False, with `out` as it
/// was, if answers there need a flag or a search for patches, or if the page has changed.
template <SurfaceKind kSurface, bool kPlain>
UF_INLINE bool copy_cell(Cursor& cursor, Position p, OverlayStamp stamp, double limit,
                         KnownCell& out) noexcept {
  const Window& window = cursor.window;
  const KnownLeaf* leaf = nullptr;
  if (!kPlain && stamp.active() && (leaf = learn_leaf(cursor, stamp, p)) == nullptr) return false;

  const PagePoint at = window.point(p);
  const SheetOfCell sheet =
      !kPlain && window.cells.cells == nullptr
          ? choose_sheet_of_cell<kSurface>(cursor, at, limit)
          : SheetOfCell{window.posts + at.post(), read_racing(window.cells.at(at.cell()))};
  if ((sheet.cell & kNeedsGeneralPath) != 0) return false;
  four::Shape shape;
  four::read_shape<kSurface>(sheet.post, shape);
  if (!window.is_current()) return false;

  const uint32_t cell_shift = window.shift + kFractionBits;
  // A finer zone may have taken a part of the cell.
  uint32_t square_shift =
      window.shift == 0 ? cell_shift : std::min(cell_shift, widest_square_in(window.rect, p));
  if (leaf == nullptr) {
    out.dry = state_of(cursor, sheet.cell, sheet.layer);
  } else {
    square_shift = std::min(square_shift, cursor.overlay.shift);
    const Conditions dry = conditions_in(cursor, *leaf, stamp, INFINITY, sheet.cell);
    out.dry = dry_state(dry.friction, sheet.cell, sheet.layer, dry.overlay);
    out.wet_friction = cursor.friction[kMaxMaterials + dry.material];
    out.water = (sheet.cell & kSheltered) == 0 ? leaf->water : -INFINITY;
  }
  out.inside = four::Longs{p.x, p.y};
  out.square_mask = four::Longs{} + (UINT64_MAX << square_shift);
  out.lifts = four::Longs{} + (64 - cell_shift);
  out.stamp = stamp.bits;
  out.ceiling = sheet.ceiling;
  out.set_surface<kSurface>(shape, window.slope_scale);
  return true;
}

}  // namespace underfoot
