// A processor overlaps as many queries as its window of instructions holds, so their count decides
// the time. Whatever is rare is therefore a tail call, which saves no registers. The paths stand
// here from the last resort to the first.
#include "runtime/query/point_kernel.hpp"

#include "runtime/query/copy_cell.hpp"
#include "runtime/query/locate.hpp"
#include "runtime/query/overlay_query.hpp"
#include "runtime/query/point_query.hpp"
#include "runtime/query/wheel_tracks.hpp"

// The vectors are short. What a newer set brings is three operands and shifts by any register.
#define HWY_DISABLED_TARGETS                                                          \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | \
   HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/query/point_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace underfoot::HWY_NAMESPACE {
namespace {

/// `out` is the terrain's answer, with the generation of an active overlay.
HWY_NOINLINE uint32_t add_overlay_to(Cursor& cursor, double x, double y, uf_sample& out,
                                     uint64_t position_x, uint64_t position_y, uint32_t cell,
                                     OverlayStamp stamp) noexcept {
  const KnownLeaf* leaf = known_leaf(cursor, stamp, {position_x, position_y});
  if (leaf == nullptr) [[unlikely]]
    return add_conditions(cursor, x, y, out, position_x, position_y, cell);
  const Conditions conditions = conditions_in(cursor, *leaf, stamp, out.z, cell);
  out.friction = conditions.friction, out.water_depth = conditions.water_depth;
  out.overlay = conditions.overlay;
  return 0;
}

/// Writes an answer that needs no flag of the terrain's, and returns its status.
UF_INLINE uint32_t answer(Cursor& cursor, double x, double y, Position p, const four::Slope& slope,
                          const four::Floats& slope_scales, uint32_t cell, uint32_t layer,
                          uf_sample& out) noexcept {
  const four::Floats normal = four::normal(slope.per_cell, slope_scales);
  const OverlayStamp stamp = cursor.overlay_stamp();
  write_sample(slope.z, normal, state_of(cursor, cell, layer), stamp.generation(), out);
  if (!stamp.active()) [[likely]]
    return 0;
  return add_overlay_to(cursor, x, y, out, p.x, p.y, cell, stamp);
}

/// For a point in the window, on any page.
template <SurfaceKind kSurface>
HWY_NOINLINE uint32_t query_layered(Cursor& cursor, double x, double y, double z_ref,
                                    uf_sample& out, uint64_t position_x,
                                    uint64_t position_y) noexcept {
  const Position p{position_x, position_y};
  const Window& window = cursor.window;
  const ChosenSheet chosen =
      choose_sheet<kSurface>(cursor.slots, window.slot, window.point(p), z_ref + cursor.allowance);
  if ((chosen.cell & kNeedsGeneralPath) != 0 || !window.is_current()) [[unlikely]] {
    return query_general(cursor, x, y, z_ref, out);
  }
  return answer(cursor, x, y, p, chosen.slope, four::in_plan(window.slope_scale), chosen.cell,
                chosen.layer, out);
}

/// Moves the window to the point first.
template <SurfaceKind kSurface>
HWY_NOINLINE uint32_t query_arriving(Cursor& cursor, double x, double y, double z_ref,
                                     uf_sample& out, uint64_t position_x,
                                     uint64_t position_y) noexcept {
  const Position p{position_x, position_y};
  const RecentZone* zone = zone_at(cursor, p);
  if (zone == nullptr || !move_window(cursor, *zone, p)) {
    return query_general(cursor, x, y, z_ref, out);
  }
  return query_layered<kSurface>(cursor, x, y, z_ref, out, p.x, p.y);
}

UF_INLINE four::Longs position_of(const Cursor& cursor, double x, double y) noexcept {
  return std::bit_cast<four::Longs>((four::Doubles{x, y} - cursor.origin) * cursor.cells_per_metre +
                                    cursor.bias);
}

/// Returns `status`, so that it can be a tail call.
HWY_NOINLINE uint32_t follow(Cursor& cursor, const RecentZone& zone, uint32_t slot,
                             uint64_t position_x, uint64_t position_y, uint32_t status) noexcept {
  follow_wheel(cursor, zone, slot, {position_x, position_y});
  return status;
}

/// Answers from a plain page, and leaves the window. `slot` is likely to hold `key`.
/// While the posts come from main memory, the processor can get no further than a fixed number of
/// instructions. So they are read last, and the next query's prefetch falls within that reach.
template <SurfaceKind kSurface, bool kOverlay>
HWY_NOINLINE uint32_t query_in_slot(Cursor& cursor, double x, double y, double z_ref,
                                    uf_sample& out, four::Longs position, const RecentZone& zone,
                                    uint64_t key, uint32_t slot, const int32_t* post) noexcept {
  const SlotHead& head = cursor.slots.heads[slot];
  const uint64_t sequence = head.sequence.acquire();
  uint32_t cell = read_racing(&head.cell);
  if (cell == SlotHead::kVaried) {
    cell = read_racing(
        &cursor.slots.sheets[slot].cells[page_point_at(zone, {position[0], position[1]}).cell()]);
  }
  const OverlayStamp stamp = cursor.overlay_stamp();
  if (head.key.get() == key && sequence % 2 == 0 && head.sheets.get() == 1 &&
      (cell & kNeedsGeneralPath) == 0 && stamp.active() == kOverlay) [[likely]] {
    write_state(state_of(cursor, cell, 0), stamp.generation(), out);
    const bool is_wheel = was_here_lately(cursor, slot);
    const four::Floats fractions = four::fractions(position << zone.lifts),
                       scales = four::in_plan(zone.slope_scale);
    const double limit = z_ref + cursor.allowance;
    const four::Slope slope = four::interpolate<kSurface>(post, fractions);
    if (limit >= slope.z && is_unchanged(head, sequence)) [[likely]] {
      write_shape(slope.z, four::normal(slope.per_cell, scales), out);
      const uint32_t status =
          kOverlay ? add_overlay_to(cursor, x, y, out, position[0], position[1], cell, stamp) : 0;
      return is_wheel ? follow(cursor, zone, slot, position[0], position[1], status) : status;
    }
  }
  return query_arriving<kSurface>(cursor, x, y, z_ref, out, position[0], position[1]);
}

template <SurfaceKind kSurface>
UF_INLINE uint32_t query_in(Cursor& cursor, double x, double y, double z_ref, uf_sample& out,
                            four::Longs position, const RecentZone& zone, uint64_t key,
                            uint32_t slot, const int32_t* post) noexcept {
  return cursor.overlay_stamp().active()
             ? query_in_slot<kSurface, true>(cursor, x, y, z_ref, out, position, zone, key, slot,
                                             post)
             : query_in_slot<kSurface, false>(cursor, x, y, z_ref, out, position, zone, key, slot,
                                              post);
}

/// For a point beyond the window whose zone or slot is not the first that comes to hand.
template <SurfaceKind kSurface>
HWY_NOINLINE uint32_t query_searching(Cursor& cursor, double x, double y, double z_ref,
                                      uf_sample& out, four::Longs position,
                                      const RecentZone* zone) noexcept {
  const Position p{position[0], position[1]};
  if (zone == nullptr && cursor.extent.holds(p)) zone = &enter_zone(cursor, p);
  if (zone == nullptr) return query_general(cursor, x, y, z_ref, out);
  const uint64_t key = page_key_at(*zone, p);
  const FoundPage found = cursor.slots.find(key);
  if (!found) return query_general(cursor, x, y, z_ref, out);
  return query_in<kSurface>(
      cursor, x, y, z_ref, out, position, *zone, key, found.slot,
      cursor.slots.sheets[found.slot].posts.data() + page_point_at(*zone, p).post());
}

/// For a point beyond the window.
template <SurfaceKind kSurface>
UF_INLINE uint32_t query_elsewhere(Cursor& cursor, double x, double y, double z_ref, uf_sample& out,
                                   four::Longs position) noexcept {
  const Position p{position[0], position[1]};
  const RecentZone* zone = recent_zone_at(cursor, p);
  if (zone != nullptr) [[likely]] {
    const uint64_t key = page_key_at(*zone, p);
    const uint32_t slot = cursor.slots.first_probe(key)->get();
    if (slot < cursor.slots.slots) [[likely]] {
      const int32_t* post = cursor.slots.sheets[slot].posts.data() + page_point_at(*zone, p).post();
      __builtin_prefetch(post);
      __builtin_prefetch(post + kPageStride);
      if (cursor.slots.heads[slot].key.get() == key) [[likely]]
        return query_in<kSurface>(cursor, x, y, z_ref, out, position, *zone, key, slot, post);
    }
  }
  return query_searching<kSurface>(cursor, x, y, z_ref, out, position, zone);
}

UF_INLINE bool holds(const KnownCell& known, four::Longs position, OverlayStamp stamp) noexcept {
  const four::Longs apart = position ^ known.inside;
#if HWY_TARGET == HWY_AVX2
  const bool inside = _mm_testz_si128(reinterpret_cast<__m128i>(apart),
                                      reinterpret_cast<__m128i>(known.square_mask)) != 0;
#else
  const bool inside = ((apart[0] | apart[1]) & known.square_mask[0]) == 0;
#endif
  return __builtin_expect(inside, 1) && __builtin_expect(known.stamp == stamp.bits, 1);
}

/// False if a query with this limit might take another surface.
template <SurfaceKind kSurface>
UF_INLINE bool answer_from(const KnownCell& known, four::Longs position, double limit,
                           uf_sample& out) noexcept {
  const OverlayStamp stamp{known.stamp};
  if (!(known.ceiling >= limit)) [[unlikely]]
    return false;
  const four::Slope slope = known.slope_at<kSurface>(position);
  if (!(limit >= slope.z)) [[unlikely]]
    return false;
  write_sample(slope.z, four::normal(slope.per_cell, known.slope_scales), known.dry,
               stamp.generation(), out);
  if (stamp.active() && known.water > slope.z) {
    out.friction = known.wet_friction;
    out.water_depth = static_cast<float>(known.water - slope.z);
    out.overlay |= UF_FLOODED;
  }
  return true;
}

/// For a point in the window.
template <SurfaceKind kSurface, bool kPlain>
HWY_NOINLINE uint32_t query_copying(Cursor& cursor, double x, double y, double z_ref,
                                    uf_sample& out, uint64_t position_x, uint64_t position_y,
                                    four::Longs position, KnownCell& known,
                                    OverlayStamp stamp) noexcept {
  const double limit = z_ref + cursor.allowance;
  if (copy_cell<kSurface, kPlain>(cursor, {position_x, position_y}, stamp, limit, known) &&
      answer_from<kSurface>(known, position, limit, out)) [[likely]] {
    return 0;
  }
  return query_layered<kSurface>(cursor, x, y, z_ref, out, position_x, position_y);
}

/// For a point that `guess` did not answer.
template <SurfaceKind kSurface>
HWY_NOINLINE uint32_t query_unguessed(Cursor& cursor, double x, double y, double z_ref,
                                      uf_sample& out, four::Longs position, KnownCell*& guess,
                                      OverlayStamp stamp) noexcept {
  const Position p{position[0], position[1]};
  if (!cursor.window.rect.holds(p))
    return query_elsewhere<kSurface>(cursor, x, y, z_ref, out, position);
  KnownCell& known = cursor.known.place_of(p);
  guess = &known;
  if (holds(known, position, stamp) &&
      answer_from<kSurface>(known, position, z_ref + cursor.allowance, out))
    return 0;
  return cursor.window.cells.cells != nullptr && !stamp.active()
             ? query_copying<kSurface, true>(cursor, x, y, z_ref, out, p.x, p.y, position, known,
                                             stamp)
             : query_copying<kSurface, false>(cursor, x, y, z_ref, out, p.x, p.y, position, known,
                                              stamp);
}

template <SurfaceKind kSurface>
uint32_t query_point(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept {
  const four::Longs position = position_of(cursor, x, y);
  KnownCell*& guess = cursor.known.guess(cursor.note_queries(position, 1));
  const OverlayStamp stamp = cursor.overlay_stamp();
  if (holds(*guess, position, stamp) &&
      answer_from<kSurface>(*guess, position, z_ref + cursor.allowance, out)) [[likely]] {
    return 0;
  }
  return query_unguessed<kSurface>(cursor, x, y, z_ref, out, position, guess, stamp);
}

}  // namespace

QueryFunction point_query_of_target(SurfaceKind surface) {
  return surface == SurfaceKind::linear ? query_point<SurfaceKind::linear>
                                        : query_point<SurfaceKind::smooth>;
}

}  // namespace underfoot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace underfoot {

HWY_EXPORT(point_query_of_target);

QueryFunction point_query_for(SurfaceKind surface) {
  return HWY_DYNAMIC_DISPATCH(point_query_of_target)(surface);
}

}  // namespace underfoot
#endif
