// On fine terrain every tick takes a wheel to posts that no cache holds, and the processor's own
// prefetcher cannot follow a path across rows. This follows each wheel, and fetches ahead of it.
#pragma once

#include <utility>

#include "runtime/query/locate.hpp"

namespace underfoot {

/// Posts are fetched this many ticks ahead, which gives main memory time even in an unpaced loop.
inline constexpr int kStepsAhead = 6;
/// A page becomes the current one only after this many queries in a row. Otherwise wheels that lie
/// in different pages would replace it on every query.
inline constexpr uint32_t kVisitsToEnterPage = 3;
/// It becomes current at once if its cells are large enough for copies to pay, which is within this
/// many levels of kCacheSquareMetres.
inline constexpr uint32_t kLevelsWorthCopying = 2;

/// Notes a query in the page in `slot`. True if there was one lately: two queries in one page are
/// taken for two steps of one wheel.
UF_INLINE bool was_here_lately(Cursor& cursor, uint32_t slot) noexcept {
  return std::exchange(cursor.tracked_slots[slot % kWheelTracks], slot) == slot;
}

/// For a query outside the current page, for which was_here_lately() is true.
UF_INLINE void follow_wheel(Cursor& cursor, const RecentZone& zone, uint32_t slot,
                            Position p) noexcept {
  cursor.visits = std::exchange(cursor.visited_slot, slot) == slot ? cursor.visits + 1 : 1;
  const bool worth_copying = zone.shift + kFractionBits + kLevelsWorthCopying >= cursor.cells.shift;
  if (cursor.visits >= kVisitsToEnterPage || worth_copying) [[unlikely]] {
    enter_page(cursor, zone, p);
    return;
  }
  const Position last = std::exchange(cursor.tracks[slot % kWheelTracks], p);
  const Position ahead{p.x + (p.x - last.x) * kStepsAhead, p.y + (p.y - last.y) * kStepsAhead};
  if (((ahead.x ^ p.x) | (ahead.y ^ p.y)) >> zone.page_shift() != 0) {
    // The next zone is most likely of the same level, and a wrong guess costs only the prefetch.
    slot = cursor.slots.first_probe(page_key_at(zone, ahead))->get();
    if (slot >= cursor.slots.slots) return;
  }
  const int32_t* post = post_at(cursor.slots, slot, zone, ahead);
  __builtin_prefetch(post);
  __builtin_prefetch(post + kPageStride);
}

}  // namespace underfoot
