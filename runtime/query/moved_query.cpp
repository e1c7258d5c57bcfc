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
  const four::Longs apart =
      ((position ^ cached.inside) & cached.square_mask) | (cached.inside ^ cached.ground_at);
  return (apart[0] | apart[1]) == 0 && cached.square_mask[0] != 0 &&
         cached.conditions.dry.layer == 0 &&
         cached.sides.hold(four::steps(position << cached.fraction_shifts));
}

/// Copies the surface that a query with this limit would take if nothing had moved. False unless it
/// is the outdoor ground, and the lowest. Where no copy can hold the overlay's conditions, it gets
/// those of a terrain with no events.
template <SurfaceKind kSurface>
__attribute__((noinline)) bool copy_lowest_ground(Cursor& cursor, OverlayStamp stamp, Position p,
                                                  double limit, CachedCell& out) noexcept {
  if (!cursor.page.rect.holds(p) && !enter_page(cursor, *zone_at(cursor, p), p)) return false;
  if (stamp.active() && find_leaf(cursor, stamp, p) == nullptr) stamp = {};
  const uint32_t number = cut_cell_number(cursor, cursor.page.point(p));
  const std::optional<uint32_t> cell =
      number != 0 ? copy_piece<kSurface>(cursor, p, number, stamp, limit, out)
                  : copy_cell<kSurface, false>(cursor, p, stamp, limit, out);
  if (!cell) return false;
  if (number == 0) out.sides = {}, out.is_piece = false;
  if ((*cell & kNeverMoves) != 0 || out.conditions.dry.layer != 0) return false;
  out.ground_cell = static_cast<uint16_t>(*cell), out.ground_at = out.inside;
  return true;
}

/// Moved ground that has no surface under it, and that a query takes with no flag.
struct OpenGround {
  const CachedCell* cached;  ///< Of the unmoved ground.
  Position position;
  four::Slope slope;
  bool has_moved;
};

/// Gives the bits of query_moved_column(), from a copy of the unmoved ground.
template <SurfaceKind kSurface>
UF_INLINE bool find_open_ground(Cursor& cursor, OverlayStamp stamp, Point at, double limit,
                                bool with_ruts, OpenGround& out) noexcept {
  const Position p = cursor.scale.position(at.x, at.y);
  if (!cursor.extent.holds(p)) return false;
  const four::Longs position{p.x, p.y};
  Displacement by;
  if (stamp.has_earthworks()) by = earthworks_of(cursor, stamp).displacement_at(at);
  CachedCell& cached = cursor.cells.place_of(p);
  if (!is_lowest_ground_at(cached, position) &&
      !copy_lowest_ground<kSurface>(cursor, stamp, p, limit - by.z + cursor.deepest_soil, cached)) {
    return false;
  }
  const four::Slope slope = cached.slope_at<kSurface>(position);
  if (with_ruts) {
    const float deepest = deepest_rut_at(cursor, stamp, p, at, slope.z + by.z, cached.ground_cell);
    const RutSample rut = rut_at(cursor, at, deepest);
    if (!rut.is_known) return false;
    by = by + displacement_of(rut);
  }
  out = {&cached, p, displaced(slope, cached.slope_scales[0], by), by.moves};
  return is_in_reach(out.slope.z, limit) && cached.ceiling >= limit;
}

template <SurfaceKind kSurface>
__attribute__((flatten)) bool answer_on_open_ground(Cursor& cursor, Point at, double limit,
                                                    bool with_ruts, uf_sample& out) noexcept {
  const OverlayStamp stamp = cursor.overlay_stamp();
  OpenGround ground;
  if (!find_open_ground<kSurface>(cursor, stamp, at, limit, with_ruts, ground)) return false;
  const auto& [cached, p, slope, has_moved] = ground;
  if (cached->stamp == stamp.bits) {
    write_answer<true>(slope, cached->slope_scales, cached->conditions, stamp, out,
                       four::Longs{p.x, p.y});
  } else {
    write_answer(slope, cached->slope_scales,
                 look_up_conditions(cursor, p, at, slope.z, cached->ground_cell, 0).conditions,
                 stamp, out);
  }
  if (has_moved) out.overlay |= UF_DEFORMED;
  if (stamp.has_earthworks()) add_water_beside_berm(cursor, stamp, p, at, cached->ground_cell, out);
  return is_still_published(cursor, stamp);
}

template <SurfaceKind kSurface>
__attribute__((flatten)) uint64_t answer_heights_on(Cursor& cursor, OverlayStamp stamp,
                                                    uint64_t which, const double* x,
                                                    const double* y, const double* z_ref,
                                                    const uf_samples& out,
                                                    bool with_ruts) noexcept {
  uint64_t unanswered = which;
  for (uint64_t left = which; left != 0; left &= left - 1) {
    const int at = std::countr_zero(left);
    const double limit = z_ref != nullptr ? z_ref[at] + cursor.allowance : INFINITY;
    OpenGround ground;
    if (!find_open_ground<kSurface>(cursor, stamp, {x[at], y[at]}, limit, with_ruts, ground))
      continue;
    const auto put = [at]<class Value>(Value* array, auto value) {
      if (array != nullptr) array[at] = static_cast<Value>(value);
    };
    put(out.z, ground.slope.z), put(out.material, ground.cached->ground_cell & cell::kMaterialMask);
    put(out.error, 0), put(out.layer, 0), put(out.status, 0),
        put(out.generation, stamp.generation());
    unanswered ^= uint64_t{1} << at;
  }
  return is_still_published(cursor, stamp) ? unanswered : which;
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

uint64_t answer_moved_heights(Cursor& cursor, uint64_t which, const double* x, const double* y,
                              const double* z_ref, const uf_samples& out, bool with_ruts) noexcept {
  using enum SurfaceKind;
  const OverlayStamp stamp = cursor.overlay_stamp();
  if (out.nx != nullptr || out.ny != nullptr || out.nz != nullptr || out.friction != nullptr ||
      out.water_depth != nullptr || out.overlay != nullptr ||
      (out.material != nullptr && has_patches(cursor, stamp))) {
    return which;
  }
  const auto answer =
      cursor.surface == linear ? answer_heights_on<linear> : answer_heights_on<smooth>;
  return answer(cursor, stamp, which, x, y, z_ref, out, with_ruts);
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
    if (end == n) break;
    first = end + kBatchStep;
    cursor.note_queries(cursor.scale.position(x[first - 1], y[first - 1]), kBatchStep);
    uint64_t left =
        answer_moved_heights(cursor, (1 << kBatchStep) - 1, x + end, y + end,
                             z_ref != nullptr ? z_ref + end : nullptr, arrays_from(out, end), true);
    for (; left != 0; left &= left - 1) {
      const size_t at = end + std::countr_zero(left);
      uf_sample sample;
      status |=
          query_moved(cursor, x[at], y[at], z_ref != nullptr ? z_ref[at] : INFINITY, sample, true);
      store_sample(out, at, sample);
    }
  }
  return status;
}

}  // namespace underfoot
