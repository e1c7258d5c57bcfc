// A query at one point. The paths stand in the order in which they are tried:
//
//   query          the cursor has a copy of the cell, and predicted which    nearly every query
//   in_other_cell  it has a copy, but did not predict it
//   in_new_cell    the cell is in the current page, and gets copied          a wheel moves on
//   on_track       the page is not the current one, but was predicted        fine terrain
//   in_other_page  the page is resident and plain                            scattered points
//   in_any_page    the page is resident, with layers that no copy can hold
//   in_piece       the cell is cut, and the point's piece gets copied        meshes and edges
//   query_general  flagged, coarse and refused answers                       general_query.cpp
//   query_moved    an earthwork or a rut is near                             moved_query.cpp
//
// A processor overlaps consecutive queries as far as its reorder buffer reaches, so the number of
// instructions decides the time. Each path therefore hands over to the next by a tail call with all
// of its arguments in registers, which is why a position is sometimes passed as two integers.
#include "runtime/query/point_query.hpp"

#include "runtime/query/copy_piece.hpp"
#include "runtime/query/four_lane_targets.hpp"
#include "runtime/query/general_query.hpp"
#include "runtime/query/moved_query.hpp"
#include "runtime/query/sample_arrays.hpp"
#include "runtime/query/wheel_tracks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/query/point_query.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace underfoot::HWY_NAMESPACE {
namespace {

/// kCuts: the terrain has cut cells. One that has none pays nothing for them.
template <SurfaceKind kSurface, bool kCuts>
struct PointQuery {
  static uint32_t query(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept {
    const four::Longs position = position_of(cursor, x, y);
    CachedCell*& predicted = cursor.cells.predicted(cursor.note_queries(position, 1));
    const OverlayStamp stamp = cursor.overlay_stamp();
    if (holds(*predicted, position, stamp) &&
        answer_from(*predicted, position, z_ref + cursor.allowance, out)) [[likely]] {
      return 0;
    }
    return in_other_cell(cursor, x, y, z_ref, out, position, predicted, stamp);
  }

  /// As QueryEach.
  static uint32_t each(Cursor& cursor, uint64_t which, const double* x, const double* y,
                       const double* z_ref, const uf_samples& out) noexcept {
    const OverlayStamp stamp = cursor.overlay_stamp();
    std::array<uf_sample, 64> samples;
    uint32_t status = 0;
    for (uint64_t left = which; left != 0; left &= left - 1) {
      const int at = std::countr_zero(left);
      const double reference = z_ref != nullptr ? z_ref[at] : INFINITY;
      const four::Longs position = position_of(cursor, x[at], y[at]);
      CachedCell*& predicted = cursor.cells.predicted(at);
      uf_sample& sample = samples[at];
      if (!kCuts) {
        status |= stamp.has_earthworks()
                      ? query_moved(cursor, x[at], y[at], reference, sample, false)
                      : query_general(cursor, x[at], y[at], reference, sample);
      } else if (!holds(*predicted, position, stamp) ||
                 !answer_from(*predicted, position, reference + cursor.allowance, sample))
          [[unlikely]] {
        status |=
            in_other_cell(cursor, x[at], y[at], reference, sample, position, predicted, stamp);
        predicted = &cursor.cells.place_of({position[0], position[1]});
      }
    }
    store_samples(out, which, samples);
    cursor.batch_in_pieces =
        kCuts && 2 * std::popcount(which) >= 64 - std::countl_zero(which) &&
        std::ranges::count(cursor.cells.predictions, true, &CachedCell::is_piece) >= 2;
    return status;
  }

  static UF_INLINE four::Longs position_of(const Cursor& cursor, double x, double y) noexcept {
    return std::bit_cast<four::Longs>(
        (four::Doubles{x, y} - cursor.origin) * cursor.cells_per_metre + cursor.bias);
  }

  static UF_INLINE bool holds(const CachedCell& cached, four::Longs position,
                              OverlayStamp stamp) noexcept {
    const four::Longs apart = position ^ cached.inside;
#if HWY_TARGET == HWY_AVX2
    const bool inside = _mm_testz_si128(reinterpret_cast<__m128i>(apart),
                                        reinterpret_cast<__m128i>(cached.square_mask)) != 0;
#else
    const bool inside = ((apart[0] | apart[1]) & cached.square_mask[0]) == 0;
#endif
    return __builtin_expect(inside, 1) && __builtin_expect(cached.stamp == stamp.bits, 1) &&
           (!kCuts || __builtin_expect(
                          cached.sides.hold(four::steps(position << cached.fraction_shifts)), 1));
  }

  /// False if a query with this limit might take a higher or a lower surface than the copied one.
  static UF_INLINE bool answer_from(const CachedCell& cached, four::Longs position, double limit,
                                    uf_sample& out) noexcept {
    if (!(cached.ceiling >= limit)) [[unlikely]]
      return false;
    const four::Slope slope = cached.slope_at<kSurface>(position);
    if (!is_in_reach(slope.z, limit)) [[unlikely]]
      return false;
    write_answer<true>(slope, cached.slope_scales, cached.conditions, {cached.stamp}, out,
                       position);
    return true;
  }

  static HWY_NOINLINE uint32_t in_other_cell(Cursor& cursor, double x, double y, double z_ref,
                                             uf_sample& out, four::Longs position,
                                             CachedCell*& predicted, OverlayStamp stamp) noexcept {
    const Position p{position[0], position[1]};
    if (!cursor.page.rect.holds(p)) {
      WheelTrack& track = *cursor.predicted_tracks[&predicted - cursor.cells.predictions.data()];
      return track.page.rect.holds(p) && !stamp.active()
                 ? on_track(cursor, x, y, z_ref, out, p.x, p.y, position, track, stamp)
                 : in_other_page(cursor, x, y, z_ref, out, position);
    }
    CachedCell& cached = cursor.cells.place_of(p);
    predicted = &cached;
    if (holds(cached, position, stamp) &&
        answer_from(cached, position, z_ref + cursor.allowance, out)) {
      return 0;
    }
    const bool plain = cursor.page.cells.cells != nullptr && !stamp.active();
    return plain ? in_new_cell<true>(cursor, x, y, z_ref, out, p.x, p.y, position, cached, stamp)
                 : in_new_cell<false>(cursor, x, y, z_ref, out, p.x, p.y, position, cached, stamp);
  }

  /// kPlain: the current page has one sheet, and no event is active.
  template <bool kPlain>
  static HWY_NOINLINE uint32_t in_new_cell(Cursor& cursor, double x, double y, double z_ref,
                                           uf_sample& out, uint64_t position_x, uint64_t position_y,
                                           four::Longs position, CachedCell& cached,
                                           OverlayStamp stamp) noexcept {
    const double limit = z_ref + cursor.allowance;
    if (copy_cell<kSurface, kPlain>(cursor, {position_x, position_y}, stamp, limit, cached))
        [[likely]] {
      if (kCuts) cached.sides = {}, cached.is_piece = false;
      if (answer_from(cached, position, limit, out)) [[likely]]
        return 0;
    }
    if (!kPlain && stamp.has_earthworks() &&
        find_leaf(cursor, stamp, {position_x, position_y}) == nullptr) {
      return query_moved(cursor, x, y, z_ref, out, false);
    }
    return kPlain && !kCuts ? query_general(cursor, x, y, z_ref, out)
                            : in_any_page(cursor, x, y, z_ref, out, position_x, position_y);
  }

  /// The point lies in the track's page, and no event is active. The cell is not copied, because
  /// the wheel will have left it by the next tick.
  static HWY_NOINLINE uint32_t on_track(Cursor& cursor, double x, double y, double z_ref,
                                        uf_sample& out, uint64_t position_x, uint64_t position_y,
                                        four::Longs position, WheelTrack& track,
                                        OverlayStamp stamp) noexcept {
    const Position p{position_x, position_y};
    const CurrentPage& page = track.page;
    const PagePoint at = page.point(p);
    const uint32_t cell = read_racing(page.cells.at(at.cell()));
    const four::Slope slope = four::interpolate<kSurface>(
        page.posts + at.post(), four::fractions(position << (64 - kFractionBits - page.shift)));
    if ((cell & kNeedsGeneralPath) != 0 || !is_in_reach(slope.z, z_ref + cursor.allowance) ||
        !page.is_intact()) [[unlikely]] {
      track.forget();
      return in_any_page(cursor, x, y, z_ref, out, position_x, position_y);
    }
    write_answer(slope, four::in_plan(page.slope_scale), without_events(cursor, cell, 0), stamp,
                 out);
    advance<kSurface>(cursor, track, p);
    return 0;
  }

  /// Guesses that the page is in a recent zone and in the first slot that the page table names, so
  /// that its posts can be on their way from main memory while the guess is checked.
  static UF_INLINE uint32_t in_other_page(Cursor& cursor, double x, double y, double z_ref,
                                          uf_sample& out, four::Longs position) noexcept {
    const Position p{position[0], position[1]};
    const RecentZone* zone = recent_zone_at(cursor, p);
    if (zone != nullptr) [[likely]] {
      const uint64_t key = page_key_at(*zone, p);
      const uint32_t slot = cursor.slots.first_probe(key)->get();
      if (slot < cursor.slots.slots) [[likely]] {
        const int32_t* post = post_at(cursor.slots, slot, *zone, p);
        prefetch_cell<kSurface>(post);
        if (cursor.slots.heads[slot].key.get() == key) [[likely]]
          return in_slot(cursor, x, y, z_ref, out, position, *zone, key, slot, post);
      }
    }
    return search_for_page(cursor, x, y, z_ref, out, position, zone);
  }

  static HWY_NOINLINE uint32_t search_for_page(Cursor& cursor, double x, double y, double z_ref,
                                               uf_sample& out, four::Longs position,
                                               const RecentZone* zone) noexcept {
    const Position p{position[0], position[1]};
    if (zone == nullptr && cursor.extent.holds(p)) zone = &enter_zone(cursor, p);
    if (zone == nullptr) return query_general(cursor, x, y, z_ref, out);
    const uint64_t key = page_key_at(*zone, p);
    const FoundPage found = cursor.slots.find(key);
    if (!found) return query_general(cursor, x, y, z_ref, out);
    return in_slot(cursor, x, y, z_ref, out, position, *zone, key, found.slot,
                   post_at(cursor.slots, found.slot, *zone, p));
  }

  /// The code for events is kept in a copy of its own, where it costs other queries no registers.
  static UF_INLINE uint32_t in_slot(Cursor& cursor, double x, double y, double z_ref,
                                    uf_sample& out, four::Longs position, const RecentZone& zone,
                                    uint64_t key, uint32_t slot, const int32_t* post) noexcept {
    return cursor.overlay_stamp().active()
               ? from_slot<true>(cursor, x, y, z_ref, out, position, zone, key, slot, post)
               : from_slot<false>(cursor, x, y, z_ref, out, position, zone, key, slot, post);
  }

  /// Answers from a page of one sheet without making it the current page. `slot` is likely to hold
  /// `key`. The posts are read last, so that the other work is done while they arrive. The stamp is
  /// read again because no register is left to pass it in.
  template <bool kOverlay>
  static HWY_NOINLINE uint32_t from_slot(Cursor& cursor, double x, double y, double z_ref,
                                         uf_sample& out, four::Longs position,
                                         const RecentZone& zone, uint64_t key, uint32_t slot,
                                         const int32_t* post) noexcept {
    const OverlayStamp stamp = cursor.overlay_stamp();
    const Position p{position[0], position[1]};
    const CachedLeaf* leaf = kOverlay && stamp.active() ? find_leaf(cursor, stamp, p) : nullptr;
    const SlotHead& head = cursor.slots.heads[slot];
    const uint64_t sequence = head.sequence.acquire();
    uint32_t cell = read_racing(&head.cell);
    if (cell == SlotHead::kVaried) {
      cell = read_racing(&cursor.slots.sheets[slot].cells[page_point_at(zone, p).cell()]);
    }
    if (head.key.get() == key && sequence % 2 == 0 && head.sheets.get() == 1 &&
        (cell & kNeedsGeneralPath) == 0 && (kOverlay ? leaf != nullptr : !stamp.active()))
        [[likely]] {
      const Conditions conditions =
          kOverlay ? conditions_in(cursor, *leaf, cell, 0) : without_events(cursor, cell, 0);
      const bool is_wheel = was_here_lately(cursor, key, slot);
      const four::Slope slope =
          four::interpolate<kSurface>(post, four::fractions(position << zone.fraction_shifts));
      if (is_in_reach(slope.z, z_ref + cursor.allowance) && is_unchanged(head, sequence))
          [[likely]] {
        write_answer(slope, four::in_plan(zone.slope_scale), conditions, stamp, out, position);
        return is_wheel ? follow(cursor, zone, slot, position[0], position[1]) : 0;
      }
    }
    if (kOverlay && leaf == nullptr && stamp.has_earthworks())
      return query_moved(cursor, x, y, z_ref, out, false);
    return in_any_page(cursor, x, y, z_ref, out, position[0], position[1]);
  }

  /// Returns the status of the answer that was just written, 0, so that it can be a tail call.
  static HWY_NOINLINE uint32_t follow(Cursor& cursor, const RecentZone& zone, uint32_t slot,
                                      uint64_t position_x, uint64_t position_y) noexcept {
    follow_wheel<kSurface>(cursor, zone, slot, {position_x, position_y});
    return 0;
  }

  /// Makes the point's page the current one, and weighs all of its sheets.
  static HWY_NOINLINE uint32_t in_any_page(Cursor& cursor, double x, double y, double z_ref,
                                           uf_sample& out, uint64_t position_x,
                                           uint64_t position_y) noexcept {
    const Position p{position_x, position_y};
    const CurrentPage& page = cursor.page;
    if (!page.rect.holds(p) && !enter_page(cursor, *zone_at(cursor, p), p)) {
      return query_general(cursor, x, y, z_ref, out);
    }
    if (const uint32_t number = kCuts ? cut_cell_number(cursor, page.point(p)) : 0) {
      return in_piece(cursor, x, y, z_ref, out, position_x, position_y, number);
    }
    const ChosenSheet chosen =
        choose_sheet<kSurface>(cursor.slots, page.slot, page.point(p), z_ref + cursor.allowance);
    if ((chosen.cell & kNeedsGeneralPath) != 0 || !page.is_intact()) [[unlikely]] {
      return query_general(cursor, x, y, z_ref, out);
    }
    if (const OverlayStamp stamp = cursor.overlay_stamp(); !stamp.active()) {
      write_answer(chosen.slope, four::in_plan(page.slope_scale),
                   without_events(cursor, chosen.cell, chosen.layer), stamp, out);
      return 0;
    }
    const auto [conditions, stamp] =
        look_up_conditions(cursor, p, {x, y}, chosen.slope.z, chosen.cell, chosen.layer);
    if (stamp.has_earthworks()) [[unlikely]]
      return query_moved(cursor, x, y, z_ref, out, false);
    write_answer(chosen.slope, four::in_plan(page.slope_scale), conditions, stamp, out);
    return out.status;
  }

  /// The point lies in the current page, in the cut cell that has this `number`.
  static HWY_NOINLINE uint32_t in_piece(Cursor& cursor, double x, double y, double z_ref,
                                        uf_sample& out, uint64_t position_x, uint64_t position_y,
                                        uint32_t number) noexcept {
    const Position p{position_x, position_y};
    CachedCell& cached = cursor.cells.place_of(p);
    const OverlayStamp stamp = cursor.overlay_stamp();
    if (!copy_piece<kSurface>(cursor, p, number, stamp, z_ref + cursor.allowance, cached)) {
      return query_general(cursor, x, y, z_ref, out);
    }
    cursor.cells.predicted(cursor.record->queries.get()) = &cached;
    write_answer<true>(cached.slope_at<kSurface>(four::Longs{p.x, p.y}), cached.slope_scales,
                       cached.conditions, stamp, out, four::Longs{p.x, p.y});
    return 0;
  }
};

template <SurfaceKind kSurface, bool kCuts>
constexpr PointQueries kQueries{PointQuery<kSurface, kCuts>::query,
                                PointQuery<kSurface, kCuts>::each};

}  // namespace

PointQueries point_queries_of_target(const TerrainHeader& terrain) {
  using enum SurfaceKind;
  if (terrain.surface == linear)
    return terrain.has_cuts != 0 ? kQueries<linear, true> : kQueries<linear, false>;
  return terrain.has_cuts != 0 ? kQueries<smooth, true> : kQueries<smooth, false>;
}

}  // namespace underfoot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace underfoot {

PointQueries point_queries_for(const TerrainHeader& terrain) {
  return UNDERFOOT_FOR_PROCESSOR(point_queries_of_target)(terrain);
}

}  // namespace underfoot
#endif
