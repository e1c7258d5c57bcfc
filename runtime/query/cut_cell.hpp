// Reads the piece of a cut cell that holds a point. Everything here is bounded and safe while the
// page is being rewritten, and counts only if the page is intact afterwards.
#pragma once

#include "runtime/query/locate.hpp"
#include "shm/cut_slots.hpp"

namespace underfoot {

/// In cells from the page's corner.
UF_INLINE Point place_in_page(PagePoint at) noexcept {
  return {at.x * double{kFractionUnit}, at.y * double{kFractionUnit}};
}

UF_INLINE ResidentCuts current_cuts(const Cursor& cursor) noexcept {
  return {cursor.slots, *cursor.page.head, cursor.page.sequence};
}

/// The number of a cell of the current page among its cut cells, or 0 if it is not cut.
UF_INLINE uint32_t cut_cell_number(const Cursor& cursor, PagePoint at) noexcept {
  const ResidentCuts cuts = current_cuts(cursor);
  return cuts.exist() ? cuts.cell_number(at.cell()) : 0;
}

/// Calls passed(line, distance) for each line on the way, turned so that the point is ahead of it.
template <class Passed>
UF_INLINE CutLink find_piece(const ResidentCuts& cuts, CutLink link, Point at,
                             Passed&& passed) noexcept {
  for (int depth = 0; depth < kMaxCutDepth && !is_piece(link); ++depth) {
    const CutNode node = cuts.node(link);
    link = node.ahead;
    if (node.ahead == node.behind) continue;
    const CutLine line = cuts.line(node.line);
    const double distance = line.distance_to(at);
    if (distance >= 0) {
      passed(line, distance);
    } else {
      passed(CutLine{-line.a, -line.b, -line.c}, -distance);
      link = node.behind;
    }
  }
  return link;
}

/// Calls visit(surface) for a piece's surfaces from the lowest up, while that returns true.
template <class Visit>
UF_INLINE void for_each_surface(const ResidentCuts& cuts, CutLink piece, Visit&& visit) noexcept {
  for (uint32_t layer = 0; layer < kMaxSheets; ++layer) {
    const CutSurface surface = cuts.surface((piece & ~kPieceLink) + layer);
    if (!visit(surface) || (surface.flags & CutSurface::kTop) != 0) return;
  }
}

/// The south-west post of a cell in a sheet of the current page. Null for CutSurface::kNoSheet.
UF_INLINE const int32_t* post_in_sheet(const Cursor& cursor, uint32_t sheet,
                                       PagePoint at) noexcept {
  if (sheet >= kMaxSheets) return nullptr;
  uint32_t slot = cursor.page.slot;
  for (; sheet > 0; --sheet)
    slot = std::min(cursor.slots.heads[slot].next.get(), cursor.slots.slots - 1);
  return cursor.slots.sheets[slot].posts.data() + at.post();
}

/// A surface of a piece, carried on over the whole of its cell. It then has the form of a surface
/// in a plain cell, so the same code interpolates both.
template <SurfaceKind kSurface>
UF_INLINE four::Shape shape_of(const Cursor& cursor, const ResidentCuts& cuts,
                               const CutSurface& surface, PagePoint at) noexcept {
  four::Shape shape{};
  if (const int32_t* post = post_in_sheet(cursor, surface.sheet, at))
    four::read_shape<kSurface>(post, shape);
  const CutPlane plane = cuts.plane(surface.plane);
  shape.base +=
      plane.height_at({1.0 * (at.x >> kFractionBits), 1.0 * (at.y >> kFractionBits)}) / kHeightUnit;
  const auto east = static_cast<float>(plane.rise_x / kHeightUnit);
  const auto north = static_cast<float>(plane.rise_y / kHeightUnit);
  if constexpr (kSurface == SurfaceKind::linear) {
    shape.terms[0] += four::Floats{east, north, east, north};
  } else {
    for (size_t row = 0; row < shape.terms.size(); ++row) {
      shape.terms[row] += four::Floats{-1, 0, 1, 2} * east + (static_cast<float>(row) - 1) * north;
    }
  }
  return shape;
}

}  // namespace underfoot
