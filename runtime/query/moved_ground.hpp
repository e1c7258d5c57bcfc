// Ground that an earthwork or a rut has moved. No cache holds it, so none can hide a new rut, and
// no rut empties one. The short paths give up in a leaf that an earthwork reaches, and a cursor on
// soil looks for a tile of ruts before it tries them. Both then come to query_moved(), which moves
// the outdoor ground of the whole column before it chooses a surface.
#pragma once

#include <optional>

#include "runtime/query/column.hpp"

namespace underfoot {

/// Neither an earthwork nor a rut moves such a cell.
inline constexpr uint16_t kNeverMoves = cell::kDeck | cell::kUnderground | cell::kOutside;

/// `stamp` has earthworks. What is read counts only if its buffer holds the stamp afterwards.
inline const EarthworkTable& earthworks_of(const Cursor& cursor, OverlayStamp stamp) noexcept {
  return cursor.view.overlays[stamp.buffer()].head->earthworks;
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
float deepest_rut_at(Cursor& cursor, Position p, Point at, double z, uint32_t cell) noexcept;

/// What move_ground() did to a column.
struct Movement {
  uint32_t layer = kMaxSheets;  ///< Of the surface that it moved, if any.
  /// A leaf that holds water back is dry, although the water reaches the foot of the berm in it.
  /// For a point in such a leaf, this is a place on the same side of the berm, in another leaf.
  std::optional<Position> beside_berm;
};

/// Adds the earthworks of `stamp` to the column at `at`, and its rut if `with_ruts`, and keeps it
/// in order. The result counts only if the stamp is still published afterwards.
Movement move_ground(Cursor& cursor, OverlayStamp stamp, Point at, bool with_ruts,
                     Column& column) noexcept;

/// The QueryFunction and the BatchKernel of a cursor on soil.
uint32_t query_on_soil(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept;
uint32_t batch_on_soil(Cursor& cursor, size_t n, const double* x, const double* y,
                       const double* z_ref, const uf_samples& out) noexcept;

}  // namespace underfoot
