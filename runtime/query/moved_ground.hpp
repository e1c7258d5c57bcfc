// Ground that an earthwork or a rut has moved. A cursor's caches hold only the unmoved ground, so
// none can hide a new rut, and no rut empties one. The short paths give up in a leaf that an
// earthwork reaches, and a cursor on soil looks for a tile of ruts before it tries them. Both then
// come to query_moved(), which displaces the outdoor ground before a surface is chosen.
//
// Whatever these functions read under a stamp counts only if that is still published afterwards.
#pragma once

#include "runtime/query/column.hpp"

namespace underfoot {

/// Neither an earthwork nor a rut moves such a cell.
inline constexpr uint16_t kNeverMoves = cell::kDeck | cell::kUnderground | cell::kOutside;

/// `stamp` is active.
inline const OverlayHead& overlay_head(const Cursor& cursor, OverlayStamp stamp) noexcept {
  return *cursor.view.overlays[stamp.buffer()].head;
}

inline bool has_patches(const Cursor& cursor, OverlayStamp stamp) noexcept {
  return stamp.active() && overlay_head(cursor, stamp).patches.get() != 0;
}

/// `stamp` has earthworks.
inline const EarthworkTable& earthworks_of(const Cursor& cursor, OverlayStamp stamp) noexcept {
  return cursor.view.earthworks[stamp.buffer()];
}

/// True promises that everything read from the overlay since `stamp` was taken belongs to it.
inline bool is_still_published(const Cursor& cursor, OverlayStamp stamp) noexcept {
  // Pairs with the fence in publish_overlay(), which follows the publication of a later stamp.
  std::atomic_thread_fence(std::memory_order_acquire);
  return cursor.overlay_stamp().bits == stamp.bits;
}

/// `stamp` has earthworks. False promises that none reaches into the leaf at `p`.
bool may_have_earthwork(const Cursor& cursor, OverlayStamp stamp, Position p) noexcept;

/// The place of the outdoor ground in the column, or its count if it has none.
uint32_t ground_in(const Column& column) noexcept;

/// How deep a rut can be in ground of this cell at the height `z`, once patches have been laid.
float deepest_rut_at(Cursor& cursor, OverlayStamp stamp, Position p, Point at, double z,
                     uint32_t cell) noexcept;

UF_INLINE RutSample rut_at(const Cursor& cursor, Point at, float deepest) noexcept {
  return deepest > 0 ? cursor.ruts.at(at.x, at.y, deepest) : RutSample{};
}

UF_INLINE Displacement displacement_of(const RutSample& rut) noexcept {
  return {-rut.depth, -rut.slope_x, -rut.slope_y, rut.depth > 0};
}

/// `slope_scale` turns the gradient of `slope` into metres for a metre.
UF_INLINE four::Slope displaced(const four::Slope& slope, float slope_scale,
                                const Displacement& by) noexcept {
  const four::Floats gradient{static_cast<float>(by.slope_x), static_cast<float>(by.slope_y), 0, 0};
  return {slope.z + by.z, slope.per_cell + gradient / slope_scale};
}

/// Adds the earthworks of `stamp` to the column at `at`, and its rut if `with_ruts`, and keeps it
/// in order. Returns the place of the surface that moved, or the column's count if none did.
uint32_t move_ground(Cursor& cursor, OverlayStamp stamp, Point at, bool with_ruts,
                     Column& column) noexcept;

/// A leaf that holds water back is dry, although the water reaches the foot of the berm in it. So
/// a dry answer in such a leaf takes the water of its own side. `stamp` has earthworks.
void add_water_beside_berm(Cursor& cursor, OverlayStamp stamp, Position p, Point at, uint32_t cell,
                           uf_sample& out) noexcept;

}  // namespace underfoot
