#include "runtime/query/general_query.hpp"

#include <limits>

#include "format/cut_summary.hpp"
#include "runtime/query/moved_ground.hpp"
#include "runtime/query/overlay_query.hpp"

namespace underfoot {

namespace {

static_assert(UF_MAX_SURFACES == kMaxSheets);

uint32_t refuse_input(Cursor& cursor, uf_sample& out) noexcept {
  cursor.record->bad_input.add(1);
  out = {};
  out.z = std::numeric_limits<double>::quiet_NaN();
  out.nz = 1;
  out.generation = cursor.overlay_stamp().generation();
  return out.status = UF_BAD_INPUT;
}

void count_status(Cursor& cursor, uint32_t status) noexcept {
  if ((status & UF_COARSE) != 0) cursor.record->coarse.add(1);
  if ((status & UF_OUTSIDE) != 0) cursor.record->outside.add(1);
}

/// Returns the stamp of the overlay that it read.
OverlayStamp write_surface(Cursor& cursor, const Column& column, Point at, uint32_t layer,
                           uf_sample& out) noexcept {
  const ColumnSurface& surface = column.surfaces[layer];
  const bool outside = (column.status & UF_OUTSIDE) != 0;
  const Height height = outside ? Height{surface.height.z, 0, 0} : surface.height;
  const uint32_t cell = outside ? surface.cell | cell::kOutside : surface.cell;
  const OverlayStamp published = cursor.overlay_stamp();
  const auto [conditions, stamp] =
      published.active() ? look_up_conditions(cursor, column.position, at, height.z, cell, layer)
                         : StampedConditions{without_events(cursor, cell, layer), published};
  write_answer({height.z, four::Floats{height.per_cell_x, height.per_cell_y, 0, 0}},
               four::in_plan(column.slope_scale), conditions, stamp, out);
  out.error = surface.error;
  out.status |= column.status;
  if (!outside && (cell & cell::kFilled) != 0) out.status |= UF_FILLED;
  return stamp;
}

/// What move_ground() did to a column.
struct Movement {
  OverlayStamp stamp;
  uint32_t layer;
};

/// Adds to an answer what write_surface() does not know of a column that was moved.
void write_movement(Cursor& cursor, const Column& column, const Movement& movement, Point at,
                    uf_sample& out) noexcept {
  if (out.layer == movement.layer) out.overlay |= UF_DEFORMED;
  if (!movement.stamp.has_earthworks() || (column.status & UF_OUTSIDE) != 0) return;
  add_water_beside_berm(cursor, movement.stamp, column.position, at,
                        column.surfaces[out.layer].cell, out);
}

/// Calls write(column, movement) until one overlay has lasted through it, three times at most.
/// After that it leaves the earthworks out, and adds UF_OVERLAY_UNKNOWN to the column's status.
template <class Write>
UF_INLINE void write_moved(Cursor& cursor, Point at, bool with_ruts, Write write) noexcept {
  constexpr int kMovedAttempts = 3;
  Column column;
  for (int attempt = 0; attempt <= kMovedAttempts; ++attempt) {
    read_column(cursor, at.x, at.y, column);
    const OverlayStamp stamp = attempt < kMovedAttempts ? cursor.overlay_stamp() : OverlayStamp{};
    if (attempt == kMovedAttempts) column.status |= UF_OVERLAY_UNKNOWN;
    write(column, Movement{stamp, move_ground(cursor, stamp, at, with_ruts, column)});
    if (is_still_published(cursor, stamp)) break;
  }
  count_status(cursor, column.status);
}

/// Where coarse surfaces lie near the limit or near each other, or may be missing, the exact answer
/// could be any of several. The error of the answer `z` has to cover them all.
float error_over_candidates(const Column& column, double limit, double z) noexcept {
  double surely_in_reach = -INFINITY, lowest_at_most = INFINITY;
  for (uint32_t s = 0; s < column.count; ++s) {
    if ((column.surfaces[s].cell & SummaryPlane::kPartial) != 0) continue;
    const double height = column.surfaces[s].height.z, error = column.surfaces[s].error;
    if (height + error <= limit) surely_in_reach = std::max(surely_in_reach, height - error);
    lowest_at_most = std::min(lowest_at_most, height + error);
  }
  // The lowest surface is the answer only if none is surely in reach.
  if (surely_in_reach != -INFINITY) lowest_at_most = -INFINITY;
  const double highest_bottom = std::max(limit, lowest_at_most);
  double worst = 0;
  for (uint32_t s = 0; s < column.count; ++s) {
    const double height = column.surfaces[s].height.z, error = column.surfaces[s].error;
    if (height + error >= surely_in_reach && height - error <= highest_bottom) {
      worst = std::max(worst, std::abs(height - z) + error);
    }
  }
  return rounded_up(worst);
}

/// Chooses a surface of the column, and answers from it. Returns what write_surface() does.
UF_INLINE OverlayStamp answer_from(Cursor& cursor, const Column& column, Point at, double z_ref,
                                   uf_sample& out) noexcept {
  SurfaceChoice choice{z_ref + cursor.allowance};
  const bool is_coarse = (column.status & UF_COARSE) != 0;
  uint32_t layer = 0;
  for (uint32_t s = 0; s < column.count; ++s) {
    const ColumnSurface& surface = column.surfaces[s];
    if (choice.offer(surface.height.z, is_coarse ? surface.error : 0)) layer = s;
  }
  const OverlayStamp stamp = write_surface(cursor, column, at, layer, out);
  if (choice.in_reach == 0 && (column.status & UF_OUTSIDE) == 0) out.status |= UF_BELOW;
  if (is_coarse) out.error = error_over_candidates(column, choice.limit, out.z);
  return stamp;
}

uint32_t count_answers(const Column& column) noexcept {
  return (column.status & UF_OUTSIDE) != 0 ? 1 : column.count;
}

void to_frame(const Frame& frame, uf_sample& sample) noexcept {
  if ((sample.status & UF_BAD_INPUT) != 0) return;
  sample.z -= frame.z;
  frame.turn_back(sample.nx, sample.ny);
}

/// query_all() at a finite point of the database where the ground may have moved.
__attribute__((noinline)) size_t query_all_moved(Cursor& cursor, Point at, uf_sample* out,
                                                 size_t capacity) noexcept {
  uint32_t count = 0;
  write_moved(cursor, at, cursor.ruts.is_on(), [&](const Column& column, const Movement& movement) {
    count = count_answers(column);
    for (uint32_t layer = 0; layer < count && layer < capacity; ++layer) {
      write_surface(cursor, column, at, layer, out[layer]);
      write_movement(cursor, column, movement, at, out[layer]);
      if (cursor.framed) to_frame(cursor.frame, out[layer]);
    }
  });
  return count;
}

}  // namespace

uint32_t query_in_frame(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept {
  const Point world = cursor.frame.placed(x, y);
  cursor.query_unframed(cursor, world.x, world.y, z_ref + cursor.frame.z, out);
  to_frame(cursor.frame, out);
  return out.status;
}

uint32_t query_general(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept {
  if (!std::isfinite(x) || !std::isfinite(y) || std::isnan(z_ref)) return refuse_input(cursor, out);
  Column column;
  read_column(cursor, x, y, column);
  if (answer_from(cursor, column, {x, y}, z_ref, out).has_earthworks()) [[unlikely]] {
    return query_moved_column(cursor, x, y, z_ref, out, false);
  }
  count_status(cursor, column.status);
  return out.status;
}

uint32_t query_moved_column(Cursor& cursor, double x, double y, double z_ref, uf_sample& out,
                            bool with_ruts) noexcept {
  if (!std::isfinite(x) || !std::isfinite(y) || std::isnan(z_ref)) return refuse_input(cursor, out);
  write_moved(cursor, {x, y}, with_ruts, [&](const Column& column, const Movement& movement) {
    answer_from(cursor, column, {x, y}, z_ref, out);
    write_movement(cursor, column, movement, {x, y}, out);
  });
  return out.status;
}

size_t query_all(Cursor& cursor, double x, double y, uf_sample* out, size_t capacity) noexcept {
  const Point world = cursor.framed ? cursor.frame.placed(x, y) : Point{x, y};
  cursor.note_queries(cursor.scale.position(world.x, world.y), 1);
  if (!std::isfinite(world.x) || !std::isfinite(world.y)) {
    uf_sample unwanted;
    refuse_input(cursor, capacity > 0 ? *out : unwanted);
    return 1;
  }
  if (cursor.ruts.is_on()) return query_all_moved(cursor, world, out, capacity);
  Column column;
  read_column(cursor, world.x, world.y, column);
  const uint32_t count = count_answers(column);
  for (uint32_t layer = 0; layer < count && layer < capacity; ++layer) {
    if (write_surface(cursor, column, world, layer, out[layer]).has_earthworks()) [[unlikely]] {
      return query_all_moved(cursor, world, out, capacity);
    }
    if (cursor.framed) to_frame(cursor.frame, out[layer]);
  }
  count_status(cursor, column.status);
  return count;
}

}  // namespace underfoot
