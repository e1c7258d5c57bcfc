#include "runtime/query/general_query.hpp"

#include <limits>

#include "format/cut_summary.hpp"
#include "runtime/query/column.hpp"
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

void write_surface(Cursor& cursor, const Column& column, Point at, uint32_t layer,
                   uf_sample& out) noexcept {
  const ColumnSurface& surface = column.surfaces[layer];
  const bool outside = (column.status & UF_OUTSIDE) != 0;
  const Height height = outside ? Height{surface.height.z, 0, 0} : surface.height;
  const uint32_t cell = outside ? surface.cell | cell::kOutside : surface.cell;
  const auto [conditions, stamp] =
      look_up_conditions(cursor, column.position, at, height.z, cell, layer);
  write_answer({height.z, four::Floats{height.per_cell_x, height.per_cell_y, 0, 0}},
               four::in_plan(column.slope_scale), conditions, stamp, out);
  out.error = surface.error;
  out.status |= column.status;
  if (!outside && (cell & cell::kFilled) != 0) out.status |= UF_FILLED;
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
  double worst = 0;
  for (uint32_t s = 0; s < column.count; ++s) {
    const double height = column.surfaces[s].height.z, error = column.surfaces[s].error;
    const bool may_be_highest_in_reach =
        height - error <= limit && height + error >= surely_in_reach;
    const bool may_be_fallback = surely_in_reach == -INFINITY && height - error <= lowest_at_most;
    if (may_be_highest_in_reach || may_be_fallback) {
      worst = std::max(worst, std::abs(height - z) + error);
    }
  }
  return rounded_up(worst);
}

void to_frame(const Frame& frame, uf_sample& sample) noexcept {
  if ((sample.status & UF_BAD_INPUT) != 0) return;
  sample.z -= frame.z;
  frame.turn_back(sample.nx, sample.ny);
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
  count_status(cursor, column.status);

  SurfaceChoice choice{z_ref + cursor.allowance};
  const bool is_coarse = (column.status & UF_COARSE) != 0;
  uint32_t layer = 0;
  for (uint32_t s = 0; s < column.count; ++s) {
    const ColumnSurface& surface = column.surfaces[s];
    if (choice.offer(surface.height.z, is_coarse ? surface.error : 0)) layer = s;
  }
  write_surface(cursor, column, {x, y}, layer, out);
  if (choice.in_reach == 0 && (column.status & UF_OUTSIDE) == 0) out.status |= UF_BELOW;
  if (is_coarse) out.error = error_over_candidates(column, choice.limit, out.z);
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
  Column column;
  read_column(cursor, world.x, world.y, column);
  count_status(cursor, column.status);
  const uint32_t count = (column.status & UF_OUTSIDE) != 0 ? 1 : column.count;
  for (uint32_t layer = 0; layer < count && layer < capacity; ++layer) {
    write_surface(cursor, column, world, layer, out[layer]);
    if (cursor.framed) to_frame(cursor.frame, out[layer]);
  }
  return count;
}

}  // namespace underfoot
