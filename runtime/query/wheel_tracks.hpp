// On fine terrain every tick takes a wheel to posts that no cache holds, and the processor's own
// prefetcher cannot follow a path across rows. This follows each wheel, and fetches ahead of it.
#pragma once

#include <utility>

#include "runtime/query/locate.hpp"

namespace underfoot {

/// Far enough for main memory to answer, even in a loop that is not paced.
inline constexpr int kStepsAhead = 6;

UF_INLINE void prefetch_cell(const int32_t* posts, PagePoint at) noexcept {
  __builtin_prefetch(posts + at.post());
  __builtin_prefetch(posts + at.post() + kPageStride);
}

__attribute__((noinline)) inline void prefetch_in_next_page(const SlotTable& slots,
                                                            const RecentZone& zone,
                                                            Position ahead) noexcept {
  // The next zone is most likely of the same level, and a wrong guess costs only the prefetch.
  if (const FoundPage next = slots.find(page_key_at(zone, ahead))) {
    prefetch_cell(slots.sheets[next.slot].posts.data(), page_point_at(zone, ahead));
  }
}

/// Two queries in one page are taken for two steps of one wheel.
UF_INLINE void fetch_ahead(Cursor& cursor, const RecentZone& zone, uint32_t slot, Position p,
                           PagePoint at) noexcept {
  WheelTrack& track = cursor.tracks[slot % cursor.tracks.size()];
  const WheelTrack last = std::exchange(track, {slot, at});
  if (last.slot != slot) return;
  const int64_t dx = (int64_t{at.x} - last.at.x) * kStepsAhead,
                dy = (int64_t{at.y} - last.at.y) * kStepsAhead;
  const uint64_t x = at.x + dx, y = at.y + dy;
  if ((x | y) >> (kFractionBits + kPageShift) == 0) {
    prefetch_cell(cursor.slots.sheets[slot].posts.data(), {uint32_t(x), uint32_t(y)});
  } else {
    prefetch_in_next_page(cursor.slots, zone,
                          {p.x + (uint64_t(dx) << zone.shift), p.y + (uint64_t(dy) << zone.shift)});
  }
}

}  // namespace underfoot
