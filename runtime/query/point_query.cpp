#include "runtime/query/point_query.hpp"

#include <cstddef>
#include <cstring>
#include <limits>
#include <utility>

#include "runtime/query/column.hpp"
#include "runtime/query/locate.hpp"
#include "runtime/query/wheel_tracks.hpp"

namespace underfoot {

namespace {

static_assert(sizeof(uf_sample) == 64 && UF_MAX_SURFACES == kMaxSheets);

/// Wheels that take turns in several pages would only throw each other out of the window.
constexpr uint32_t kVisitsToMoveWindow = 3;

/// `normal` has 0, the error, in its last lane.
UF_INLINE void write_sample(const Cursor& cursor, double z, four::Floats normal, uint32_t cell,
                            uint32_t layer, uf_sample& out) noexcept {
  static_assert(offsetof(uf_sample, nx) == 8 && offsetof(uf_sample, friction) == 24 &&
                offsetof(uf_sample, material) == 32 && offsetof(uf_sample, layer) == 34);
  const uint32_t material = cell & cell::kMaterialMask;
  const uint64_t friction_and_depth = std::bit_cast<uint32_t>(cursor.friction[material]);
  const uint64_t material_to_status = material | layer << 16;
  auto* bytes = reinterpret_cast<char*>(&out);
  out.z = z;
  std::memcpy(bytes + 8, &normal, 16);
  std::memcpy(bytes + 24, &friction_and_depth, 8);
  std::memcpy(bytes + 32, &material_to_status, 8);
  std::memset(bytes + 40, 0, 24);
}

UF_INLINE four::Longs lanes_of(Position p) noexcept {
  return four::Longs{p.x, p.y};
}

/// What it takes to answer from a page.
struct Visit {
  const SlotHead& head;
  const uint64_t& sequence;
  const float& slope_scale;
};

/// Answers from a page's only sheet if nothing about the point needs a flag. `in_page` is `at`
/// again, worked out in a vector.
template <SurfaceKind kSurface>
UF_INLINE bool try_plain(const Cursor& cursor, const Visit& visit, const int32_t* posts,
                         CellSource cells, PagePoint at, four::Longs in_page, double z_ref,
                         uf_sample& out) noexcept {
  const uint32_t cell = read_racing(cells.at(at.cell()));
  const four::Slope slope =
      four::interpolate<kSurface>(posts + at.post(), four::fractions(in_page));
  if ((cell & kNeedsGeneralPath) != 0 || !is_unchanged(visit.head, visit.sequence) ||
      !(slope.z <= z_ref + cursor.allowance)) [[unlikely]] {
    return false;
  }
  write_sample(cursor, slope.z, four::normal(slope.per_cell, visit.slope_scale), cell, 0, out);
  return true;
}

/// For a point in the window that try_plain() declined.
template <SurfaceKind kSurface>
__attribute__((noinline)) uint32_t query_layered(Cursor& cursor, double x, double y, double z_ref,
                                                 uf_sample& out, uint32_t page_x,
                                                 uint32_t page_y) noexcept {
  const Window& window = cursor.window;
  const ChosenSheet chosen =
      choose_sheet<kSurface>(cursor.slots, window.slot, {page_x, page_y}, z_ref + cursor.allowance);
  if ((chosen.cell & kNeedsGeneralPath) != 0 || !window.is_current()) [[unlikely]] {
    return query_general(cursor, x, y, z_ref, out);
  }
  write_sample(cursor, chosen.slope.z, four::normal(chosen.slope.per_cell, window.slope_scale),
               chosen.cell, chosen.layer, out);
  return 0;
}

/// Moves the window to the point first.
template <SurfaceKind kSurface>
__attribute__((noinline)) uint32_t query_arriving(Cursor& cursor, double x, double y, double z_ref,
                                                  uf_sample& out) noexcept {
  const Position p = cursor.scale.position(x, y);
  const RecentZone* zone = zone_at(cursor, p);
  if (zone == nullptr || !move_window(cursor, *zone, p))
    return query_general(cursor, x, y, z_ref, out);
  const PagePoint at = cursor.window.point(p);
  return query_layered<kSurface>(cursor, x, y, z_ref, out, at.x, at.y);
}

/// For a point beyond the window: answers from a plain page of a recent zone, and leaves the
/// window.
template <SurfaceKind kSurface>
__attribute__((noinline)) uint32_t query_elsewhere(Cursor& cursor, double x, double y, double z_ref,
                                                   uf_sample& out, uint64_t position_x,
                                                   uint64_t position_y) noexcept {
  const Position p{position_x, position_y};
  const RecentZone* zone = recent_zone_at(cursor, p);
  if (zone == nullptr) [[unlikely]]
    return query_arriving<kSurface>(cursor, x, y, z_ref, out);
  const uint64_t key = page_key_at(*zone, p);
  cursor.visits = std::exchange(cursor.visited_page, key) == key ? cursor.visits + 1 : 1;
  const FoundPage found = cursor.slots.find(key);
  if (found && cursor.visits < kVisitsToMoveWindow) [[likely]] {
    const SlotHead& head = cursor.slots.heads[found.slot];
    const PagePoint at = page_point_at(*zone, p);
    if (head.sheets.get() == 1 &&
        try_plain<kSurface>(cursor, {head, found.sequence, zone->slope_scale},
                            cursor.slots.sheets[found.slot].posts.data(),
                            cells_of_slot(cursor.slots, found.slot), at, four::Longs{at.x, at.y},
                            z_ref, out)) [[likely]] {
      fetch_ahead(cursor, *zone, found.slot, p, at);
      return 0;
    }
  }
  return query_arriving<kSurface>(cursor, x, y, z_ref, out);
}

template <SurfaceKind kSurface>
uint32_t query_point(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept {
  const auto position = std::bit_cast<four::Longs>(
      (four::Doubles{x, y} - cursor.origin) * cursor.cells_per_metre + cursor.bias);
  const Position p{position[0], position[1]};
  cursor.note_queries(p, 1);
  const Window& window = cursor.window;
  if (!window.rect.holds(p)) [[unlikely]] {
    return query_elsewhere<kSurface>(cursor, x, y, z_ref, out, p.x, p.y);
  }
  const PagePoint at = window.point(p);
  if (window.cells.cells != nullptr &&
      try_plain<kSurface>(cursor, {*window.head, window.sequence, window.slope_scale}, window.posts,
                          window.cells, at, (position - lanes_of(window.corner)) >> window.shift,
                          z_ref, out)) [[likely]] {
    return 0;
  }
  return query_layered<kSurface>(cursor, x, y, z_ref, out, at.x, at.y);
}

uint32_t refuse_input(Cursor& cursor, uf_sample& out) noexcept {
  cursor.record->bad_input.add(1);
  out = {};
  out.z = std::numeric_limits<double>::quiet_NaN();
  out.nz = 1;
  return out.status = UF_BAD_INPUT;
}

void count_status(Cursor& cursor, uint32_t status) noexcept {
  if ((status & UF_COARSE) != 0) cursor.record->coarse.add(1);
  if ((status & UF_OUTSIDE) != 0) cursor.record->outside.add(1);
}

void write_surface(const Cursor& cursor, const Column& column, uint32_t layer,
                   uf_sample& out) noexcept {
  const ColumnSurface& surface = column.surfaces[layer];
  const bool outside = (column.status & UF_OUTSIDE) != 0;
  const Normal normal = outside ? Normal{0, 0, 1} : normal_of(surface.height, column.slope_scale);
  write_sample(cursor, surface.height.z, four::Floats{normal.x, normal.y, normal.z, 0},
               surface.cell, layer, out);
  out.error = surface.error;
  out.status = column.status;
  if (!outside && (surface.cell & cell::kFilled) != 0) out.status |= UF_FILLED;
}

/// Where coarse surfaces lie near the limit or each other, the exact answer may be any of several.
float error_over_candidates(const Column& column, double limit, double z) noexcept {
  double surely_in_reach = -INFINITY, lowest_at_most = INFINITY;
  for (uint32_t s = 0; s < column.count; ++s) {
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

QueryFunction point_query_for(SurfaceKind surface) {
  return surface == SurfaceKind::linear ? query_point<SurfaceKind::linear>
                                        : query_point<SurfaceKind::smooth>;
}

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

  // A coarse surface gets the benefit of its error, so that a wheel's own deck is always in reach.
  const double limit = z_ref + cursor.allowance;
  uint32_t in_reach = column.count;
  while (in_reach > 0 &&
         column.surfaces[in_reach - 1].height.z - column.surfaces[in_reach - 1].error > limit) {
    --in_reach;
  }
  write_surface(cursor, column, std::max(in_reach, 1U) - 1, out);
  if (in_reach == 0 && (column.status & UF_OUTSIDE) == 0) out.status |= UF_BELOW;
  if ((column.status & UF_COARSE) != 0) out.error = error_over_candidates(column, limit, out.z);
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
    write_surface(cursor, column, layer, out[layer]);
    if (cursor.framed) to_frame(cursor.frame, out[layer]);
  }
  return count;
}

}  // namespace underfoot
