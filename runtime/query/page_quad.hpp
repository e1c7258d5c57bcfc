// Two by two pages of one zone, for a batch whose points straddle a page's border.
#pragma once

#include <algorithm>
#include <array>

#include "runtime/query/locate.hpp"

namespace underfoot {

/// Pages are numbered east, then north, from 0 in the south-west.
struct PageQuad {
  static constexpr uint32_t kPages = 4;

  /// Around the corner of a page that is nearest to `p`, which lies in the zone.
  UF_INLINE PageQuad(const RecentZone& zone, Position p) noexcept {
    const uint64_t side = zone.page_mask() + 1;
    corner = page_corner_at(zone, {p.x - side / 2, p.y - side / 2});
    rect = part_of_zone(zone, corner, 2 * side);
  }

  /// False unless that page is resident and has one sheet.
  UF_INLINE bool find(const SlotTable& slots, const RecentZone& zone, uint32_t page) noexcept {
    const uint64_t side = zone.page_mask() + 1;
    const FoundPage found =
        slots.find(page_key_at(zone, {corner.x + page % 2 * side, corner.y + page / 2 * side}));
    if (!found) return false;
    posts[page] = slots.sheets[found.slot].posts.data();
    cells[page] = cells_of_slot(slots, found.slot);
    heads[page] = &slots.heads[found.slot];
    sequences[page] = found.sequence;
    return heads[page]->sheets.get() == 1;
  }

  /// Of every page that was found.
  UF_INLINE bool is_current() const noexcept {
    bool unchanged = true;
    for (uint32_t page = 0; page < kPages; ++page) {
      unchanged &= heads[page] == nullptr || is_unchanged(*heads[page], sequences[page]);
    }
    return unchanged;
  }

  Position corner;
  PositionRect rect;  ///< The part that lies in the zone.
  std::array<const int32_t*, kPages> posts{};
  std::array<CellSource, kPages> cells;
  std::array<const SlotHead*, kPages> heads{};
  std::array<uint64_t, kPages> sequences{};
};

}  // namespace underfoot
