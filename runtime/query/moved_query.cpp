#include "runtime/query/moved_query.hpp"

#include "runtime/query/batch_query.hpp"
#include "runtime/query/copy_piece.hpp"
#include "runtime/query/general_query.hpp"
#include "runtime/query/moved_ground.hpp"
#include "runtime/query/sample_arrays.hpp"

namespace underfoot {

namespace {

/// Whether this is a copy of the outdoor ground at a position, with no surface under it. The shape
/// of a copy is true under any overlay.
UF_INLINE bool is_lowest_ground_at(const CachedCell& cached, four::Longs position) noexcept {
  const four::Longs apart = position ^ cached.inside;
  return cached.is_lowest_ground() && ((apart[0] | apart[1]) & cached.square_mask[0]) == 0 &&
         cached.sides.hold(four::steps(position << cached.fraction_shifts));
}

/// Copies the surface that a query with this limit would take if there were no events.
template <SurfaceKind kSurface>
__attribute__((noinline)) bool copy_unmoved(Cursor& cursor, Position p, double limit,
                                            CachedCell& out) noexcept {
  if (!cursor.page.rect.holds(p) && !enter_page(cursor, *zone_at(cursor, p), p)) return false;
  if (const uint32_t number = cut_cell_number(cursor, cursor.page.point(p))) {
    return copy_piece<kSurface>(cursor, p, number, {}, limit, out);
  }
  if (!copy_cell<kSurface, false>(cursor, p, {}, limit, out)) return false;
  out.sides = {}, out.is_piece = false;
  return true;
}

/// Answers from a copy of the unmoved ground, with the bits of query_moved_column(). False unless
/// the moved ground is the lowest surface, is the one to take, and needs no flag.
template <SurfaceKind kSurface>
UF_INLINE bool answer_on_open_ground(Cursor& cursor, Point at, double limit, bool with_ruts,
                                     uf_sample& out) noexcept {
  const Position p = cursor.scale.position(at.x, at.y);
  if (!cursor.extent.holds(p)) return false;
  const four::Longs position{p.x, p.y};
  const OverlayStamp stamp = cursor.overlay_stamp();
  Displacement by;
  if (stamp.has_earthworks()) by = earthworks_of(cursor, stamp).displacement_at(at);
  CachedCell& cached = cursor.cells.place_of(p);
  if (!is_lowest_ground_at(cached, position) &&
      !(copy_unmoved<kSurface>(cursor, p, limit - by.z + cursor.deepest_soil, cached) &&
        cached.is_lowest_ground())) {
    return false;
  }

  four::Slope slope = cached.slope_at<kSurface>(position);
  if (with_ruts) {
    const float deepest = deepest_rut_at(cursor, stamp, p, at, slope.z + by.z, cached.cell);
    const RutSample rut = rut_at(cursor, at, deepest);
    if (!rut.is_known) return false;
    by = by + displacement_of(rut);
  }
  slope = displaced(slope, cached.slope_scales[0], by);
  if (!is_in_reach(slope.z, limit) || cached.ceiling < limit) return false;

  const Conditions conditions =
      stamp.active() ? look_up_conditions(cursor, p, at, slope.z, cached.cell, 0).conditions
                     : without_events(cursor, cached.cell, 0);
  write_answer(slope, cached.slope_scales, conditions, stamp, out);
  if (by.moves) out.overlay |= UF_DEFORMED;
  if (stamp.has_earthworks()) add_water_beside_berm(cursor, stamp, p, at, cached.cell, out);
  return is_still_published(cursor, stamp);
}

}  // namespace

uint32_t query_moved(Cursor& cursor, double x, double y, double z_ref, uf_sample& out,
                     bool with_ruts) noexcept {
  using enum SurfaceKind;
  const double limit = z_ref + cursor.allowance;
  const bool is_answered =
      cursor.surface == linear
          ? answer_on_open_ground<linear>(cursor, {x, y}, limit, with_ruts, out)
          : answer_on_open_ground<smooth>(cursor, {x, y}, limit, with_ruts, out);
  return is_answered ? 0 : query_moved_column(cursor, x, y, z_ref, out, with_ruts);
}

uint32_t query_on_soil(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept {
  if (!cursor.ruts.may_have_rut(x, y)) return cursor.query_unrutted(cursor, x, y, z_ref, out);
  cursor.note_queries(cursor.scale.position(x, y), 1);
  return query_moved(cursor, x, y, z_ref, out, true);
}

uint32_t batch_on_soil(Cursor& cursor, size_t n, const double* x, const double* y,
                       const double* z_ref, const uf_samples& out) noexcept {
  uint32_t status = 0;
  for (size_t first = 0; first < n;) {
    size_t end = first;
    while (end < n && !cursor.ruts.may_have_rut(x[end], y[end])) ++end;
    end -= end % kBatchStep;
    if (end > first) {
      status |= cursor.unrutted_kernel(cursor, end - first, x + first, y + first,
                                       z_ref != nullptr ? z_ref + first : nullptr,
                                       arrays_from(out, first));
    }
    for (first = end; first < std::min(end + kBatchStep, n); ++first) {
      uf_sample sample;
      status |= query_on_soil(cursor, x[first], y[first],
                              z_ref != nullptr ? z_ref[first] : INFINITY, sample);
      store_sample(out, first, sample);
    }
  }
  return status;
}

}  // namespace underfoot
