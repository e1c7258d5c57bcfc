// On fine terrain every tick takes a wheel to posts that no cache holds, and the processor's own
// prefetcher cannot follow a path across rows. This follows each wheel, remembers its page, and
// fetches ahead of it.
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

/// By the last three bits of a page's column and row, so that a vehicle's wheels seldom share one.
UF_INLINE uint32_t place_of_track(uint64_t key) noexcept {
  return static_cast<uint32_t>(key + (key >> 25)) % kWheelTracks;
}

/// The track of the fourth query back, if that had one. It was most likely for the same wheel.
UF_INLINE WheelTrack*& predicted_track(Cursor& cursor) noexcept {
  return cursor.predicted_tracks[cursor.record->queries.get() % cursor.predicted_tracks.size()];
}

/// Notes a query in the page that has this key and slot. True if there was one lately: two queries
/// in one page are taken for two steps of one wheel.
UF_INLINE bool was_here_lately(Cursor& cursor, uint64_t key, uint32_t slot) noexcept {
  return std::exchange(cursor.tracked_slots[place_of_track(key)], slot) == slot;
}

/// Takes the wheel to `p`, which lies in its page, and fetches the posts that it is heading for.
template <SurfaceKind kSurface>
UF_INLINE void advance(Cursor& cursor, WheelTrack& track, Position p) noexcept {
  const CurrentPage& page = track.page;
  const Position last = std::exchange(track.last, p);
  const int64_t x = int64_t(p.x - page.corner.x + (p.x - last.x) * kStepsAhead) >> page.shift;
  const int64_t y = int64_t(p.y - page.corner.y + (p.y - last.y) * kStepsAhead) >> page.shift;
  const int32_t* posts = page.posts;
  if (static_cast<uint64_t>(x | y) > kPagePointMask) {
    // The next zone is most likely of the same level, and a wrong guess costs only the prefetch.
    const auto pages = [](int64_t at) { return uint64_t(at >> (kFractionBits + kPageShift)); };
    const uint64_t key = page.key + (pages(y) << 28) + pages(x);
    const uint32_t slot = cursor.slots.first_probe(key)->get();
    if (slot >= cursor.slots.slots) return;
    // The wheel's first query there is then known to be a wheel's.
    cursor.tracked_slots[place_of_track(key)] = slot;
    __builtin_prefetch(&cursor.slots.heads[slot]);
    posts = cursor.slots.sheets[slot].posts.data();
  }
  const PagePoint ahead{uint32_t(x) & kPagePointMask, uint32_t(y) & kPagePointMask};
  prefetch_cell<kSurface>(posts + ahead.post());
}

/// For a query outside the current page, for which was_here_lately() is true.
template <SurfaceKind kSurface>
UF_INLINE void follow_wheel(Cursor& cursor, const RecentZone& zone, uint32_t slot,
                            Position p) noexcept {
  cursor.visits = std::exchange(cursor.visited_slot, slot) == slot ? cursor.visits + 1 : 1;
  const bool worth_copying = zone.shift + kFractionBits + kLevelsWorthCopying >= cursor.cells.shift;
  if (cursor.visits >= kVisitsToEnterPage || worth_copying) [[unlikely]] {
    enter_page(cursor, zone, p);
    return;
  }
  WheelTrack& track = cursor.tracks[place_of_track(page_key_at(zone, p))];
  if (!track.page.rect.holds(p) || !track.page.is_intact()) {
    if (!find_page(cursor.slots, zone, p, track.page) || track.page.cells.cells == nullptr) {
      return track.forget();
    }
    track.last = predicted_track(cursor)->last;
  }
  predicted_track(cursor) = &track;
  advance<kSurface>(cursor, track, p);
}

}  // namespace underfoot
