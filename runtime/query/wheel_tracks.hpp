// On fine terrain every tick takes a wheel to posts that no cache holds, and the processor's own
// prefetcher cannot follow a path across rows. This follows each wheel, and fetches ahead of it.
#pragma once

#include <utility>

#include "runtime/query/locate.hpp"

namespace underfoot {

/// Far enough for main memory to answer, even in a loop that is not paced.
inline constexpr int kStepsAhead = 6;
/// Wheels that take turns in several pages would only throw each other out of the window.
inline constexpr uint32_t kVisitsToMoveWindow = 3;
/// Unless their cells are large enough to copy: within this many levels of kKnownSquareMetres.
inline constexpr uint32_t kLevelsWorthCopying = 2;

/// Two queries in one page are taken for two steps of one wheel. Notes this one.
UF_INLINE bool was_here_lately(Cursor& cursor, uint32_t slot) noexcept {
  return std::exchange(cursor.tracked_slots[slot % kWheelTracks], slot) == slot;
}

/// For a query beyond the window, of which was_here_lately() is true.
UF_INLINE void follow_wheel(Cursor& cursor, const RecentZone& zone, uint32_t slot,
                            Position p) noexcept {
  cursor.visits = std::exchange(cursor.visited_slot, slot) == slot ? cursor.visits + 1 : 1;
  const bool worth_copying = zone.shift + kFractionBits + kLevelsWorthCopying >= cursor.known.shift;
  if (cursor.visits >= kVisitsToMoveWindow || worth_copying) [[unlikely]] {
    move_window(cursor, zone, p);
    return;
  }
  const Position last = std::exchange(cursor.tracks[slot % kWheelTracks], p);
  const Position ahead{p.x + (p.x - last.x) * kStepsAhead, p.y + (p.y - last.y) * kStepsAhead};
  if (((ahead.x ^ p.x) | (ahead.y ^ p.y)) >> zone.page_shift() != 0) {
    // The next zone is most likely of the same level, and a wrong guess costs only the prefetch.
    slot = cursor.slots.first_probe(page_key_at(zone, ahead))->get();
    if (slot >= cursor.slots.slots) return;
  }
  const int32_t* post = cursor.slots.sheets[slot].posts.data() + page_point_at(zone, ahead).post();
  __builtin_prefetch(post);
  __builtin_prefetch(post + kPageStride);
}

}  // namespace underfoot
