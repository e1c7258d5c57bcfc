// From a position to its zone, its page and the slot that holds the page.
#pragma once

#include <algorithm>

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// Looks in the last zone's adjacency lists, then in the index, and remembers the zone in place of
/// the oldest. `p` lies in the terrain.
const RecentZone& enter_zone(Cursor& cursor, Position p) noexcept;

/// Null if the point is in none of the recent zones.
UF_INLINE const RecentZone* recent_zone_at(Cursor& cursor, Position p) noexcept {
  // The fourth query before this one was most likely for the same wheel.
  uint32_t place = cursor.zone_history >> 24;
  if (!cursor.recent_zones[place].rect.holds(p)) [[unlikely]] {
    for (place = 0; !cursor.recent_zones[place].rect.holds(p);) {
      if (++place == kRecentZones) return nullptr;
    }
  }
  cursor.zone_history = cursor.zone_history << 8 | place;
  return &cursor.recent_zones[place];
}

/// Null beyond the terrain.
UF_INLINE const RecentZone* zone_at(Cursor& cursor, Position p) noexcept {
  if (const RecentZone* recent = recent_zone_at(cursor, p)) [[likely]]
    return recent;
  return cursor.extent.holds(p) ? &enter_zone(cursor, p) : nullptr;
}

UF_INLINE uint64_t page_key_at(const RecentZone& zone, Position p) noexcept {
  const auto index = [&](uint64_t at) {
    return uint64_t(int64_t(at - kPositionZero) >> zone.page_shift());
  };
  return zone.level_key + (index(p.y) << 28) + index(p.x);
}

UF_INLINE Position page_corner_at(const RecentZone& zone, Position p) noexcept {
  return {p.x - ((p.x - kPositionZero) & zone.page_mask()),
          p.y - ((p.y - kPositionZero) & zone.page_mask())};
}

/// The part of a square that lies in the zone. They must overlap.
UF_INLINE PositionRect part_of_zone(const RecentZone& zone, Position corner,
                                    uint64_t side) noexcept {
  const uint64_t x0 = std::max(corner.x, zone.rect.x0), y0 = std::max(corner.y, zone.rect.y0);
  return {x0, std::min(corner.x + side, zone.rect.x0 + zone.rect.width) - x0, y0,
          std::min(corner.y + side, zone.rect.y0 + zone.rect.height) - y0};
}

UF_INLINE PagePoint page_point_at(const RecentZone& zone, Position p) noexcept {
  return {static_cast<uint32_t>((p.x - kPositionZero) >> zone.shift) & kPagePointMask,
          static_cast<uint32_t>((p.y - kPositionZero) >> zone.shift) & kPagePointMask};
}

/// The south-west post of the cell at `p`, if `slot` holds the page there.
UF_INLINE const int32_t* post_at(const SlotTable& slots, uint32_t slot, const RecentZone& zone,
                                 Position p) noexcept {
  return slots.sheets[slot].posts.data() + page_point_at(zone, p).post();
}

UF_INLINE CellSource cells_of_slot(const SlotTable& slots, uint32_t slot) noexcept {
  const uint16_t* uniform = &slots.heads[slot].cell;
  const bool varied = read_racing(uniform) == SlotHead::kVaried;
  return {varied ? slots.sheets[slot].cells.data() : uniform,
          varied ? kPageCells * kPageCells - 1U : 0U};
}

/// Sets `page` to the page of `zone` at `p`. False if that is not resident; its rectangle is then
/// empty, but it has its key, corner and level.
UF_INLINE bool find_page(const SlotTable& slots, const RecentZone& zone, Position p,
                         CurrentPage& page) noexcept {
  const uint64_t key = page_key_at(zone, p);
  const Position corner = page_corner_at(zone, p);
  page.key = key;
  page.corner = corner;
  page.shift = zone.shift;
  page.slope_scale = zone.slope_scale;
  const FoundPage found = slots.find(key);
  if (!found) [[unlikely]] {
    page.rect.width = 0;
    return false;
  }
  page.rect = part_of_zone(zone, corner, zone.page_mask() + 1);
  page.head = &slots.heads[found.slot];
  page.sequence = found.sequence;
  page.posts = slots.sheets[found.slot].posts.data();
  page.slot = found.slot;
  page.cells = page.head->sheets.get() == 1 ? cells_of_slot(slots, found.slot) : CellSource{};
  return true;
}

/// find_page() for the cursor's current page.
UF_INLINE bool enter_page(Cursor& cursor, const RecentZone& zone, Position p) noexcept {
  return find_page(cursor.slots, zone, p, cursor.page);
}

/// Calls visit(posts, cells) for each sheet of the page in `slot`, kMaxSheets times at most. What
/// it reads counts only if that slot is unchanged afterwards.
template <class Visit>
UF_INLINE void for_each_sheet(const SlotTable& slots, uint32_t slot, Visit&& visit) noexcept {
  for (int sheet = 0; sheet < kMaxSheets && slot < slots.slots; ++sheet) {
    visit(slots.sheets[slot].posts.data(), cells_of_slot(slots, slot));
    slot = slots.heads[slot].next.get();
  }
}

/// The surface that a query takes from a page with several sheets.
struct ChosenSheet {
  four::Slope slope{};
  const int32_t* posts = nullptr;
  uint16_t cell = cell::kAbsent;  ///< Stays so if no surface is at or below the limit.
  uint32_t layer = 0;
};

template <SurfaceKind kSurface>
UF_INLINE ChosenSheet choose_sheet(const SlotTable& slots, uint32_t slot, PagePoint at,
                                   double limit) noexcept {
  const four::Floats fractions = four::fractions(at);
  const uint32_t post = at.post(), cell_index = at.cell();
  ChosenSheet chosen;
  SurfaceChoice choice{limit};
  for_each_sheet(
      slots, slot, [&](const int32_t* posts, CellSource cells) __attribute__((always_inline)) {
        const uint16_t code = read_racing(cells.at(cell_index));
        if ((code & cell::kAbsent) != 0) return;
        const four::Slope slope = four::interpolate<kSurface>(posts + post, fractions);
        if (choice.offer(slope.z)) chosen = {slope, posts, code, 0};
      });
  chosen.layer = choice.in_reach - 1;
  return chosen;
}

}  // namespace underfoot
