#include "runtime/query/point_query.hpp"

#include <cstddef>
#include <cstring>
#include <limits>
#include <utility>

#include "runtime/query/column.hpp"
#include "runtime/query/locate.hpp"
#include "runtime/query/overlay_query.hpp"
#include "runtime/query/wheel_tracks.hpp"

namespace underfoot {

namespace {

static_assert(sizeof(uf_sample) == 64 && UF_MAX_SURFACES == kMaxSheets);

/// Wheels that take turns in several pages would only throw each other out of the window.
constexpr uint32_t kVisitsToMoveWindow = 3;

/// `normal` has 0, the error, in its last lane.
UF_INLINE void write_sample(const Cursor& cursor, double z, four::Floats normal, uint32_t cell,
                            uint32_t layer, uint32_t generation, uf_sample& out) noexcept {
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
  const four::Words generation_on{generation, 0, 0, 0};
  std::memcpy(bytes + 40, &generation_on, 16);
  std::memset(bytes + 56, 0, 8);
}

__attribute__((noinline)) uint32_t add_any_overlay(Cursor& cursor, double x, double y,
                                                   uint32_t cell, uf_sample& out) noexcept {
  look_up_conditions(cursor, cursor.scale.position(x, y), {x, y}, out.z, cell).store(out);
  return out.status;
}

/// Writes an answer that needs no flag of the terrain's, and returns its status.
UF_INLINE uint32_t answer(Cursor& cursor, Point at, Position p, double z, four::Floats normal,
                          uint32_t cell, uint32_t layer, uf_sample& out) noexcept {
  const OverlayStamp stamp = cursor.overlay_stamp();
  write_sample(cursor, z, normal, cell, layer, stamp.generation(), out);
  if (!stamp.active()) [[likely]]
    return 0;
  const KnownLeaf* leaf = known_leaf(cursor, stamp, p);
  if (leaf == nullptr) [[unlikely]]
    return add_any_overlay(cursor, at.x, at.y, cell, out);
  const Conditions conditions = conditions_in(cursor, *leaf, stamp, z, cell);
  out.friction = conditions.friction, out.water_depth = conditions.water_depth;
  out.overlay = conditions.overlay;
  return 0;
}

UF_INLINE four::Longs lanes_of(Position p) noexcept {
  return four::Longs{p.x, p.y};
}

/// A page's only sheet at a point.
struct PlainSurface {
  four::Slope slope;
  uint32_t cell;
};

/// `in_page` is `at` again, worked out in a vector.
template <SurfaceKind kSurface>
UF_INLINE PlainSurface read_plain(const int32_t* posts, CellSource cells, PagePoint at,
                                  four::Longs in_page) noexcept {
  const uint32_t cell = read_racing(cells.at(at.cell()));
  return {four::interpolate<kSurface>(posts + at.post(), four::fractions(in_page)), cell};
}

/// Whether it needs no flag, and came wholly from the page.
UF_INLINE bool is_sound(const PlainSurface& surface, const SlotHead& head, const uint64_t& sequence,
                        double limit) noexcept {
  return (surface.cell & kNeedsGeneralPath) == 0 && is_unchanged(head, sequence) &&
         surface.slope.z <= limit;
}

/// For a point in the window, on any page.
template <SurfaceKind kSurface>
__attribute__((noinline)) uint32_t query_layered(Cursor& cursor, double x, double y, double z_ref,
                                                 uf_sample& out, uint64_t position_x,
                                                 uint64_t position_y) noexcept {
  const Position p{position_x, position_y};
  const Window& window = cursor.window;
  const ChosenSheet chosen =
      choose_sheet<kSurface>(cursor.slots, window.slot, window.point(p), z_ref + cursor.allowance);
  if ((chosen.cell & kNeedsGeneralPath) != 0 || !window.is_current()) [[unlikely]] {
    return query_general(cursor, x, y, z_ref, out);
  }
  return answer(cursor, {x, y}, p, chosen.slope.z,
                four::normal(chosen.slope.per_cell, window.slope_scale), chosen.cell, chosen.layer,
                out);
}

/// Moves the window to the point first.
template <SurfaceKind kSurface>
__attribute__((noinline)) uint32_t query_arriving(Cursor& cursor, double x, double y, double z_ref,
                                                  uf_sample& out, uint64_t position_x,
                                                  uint64_t position_y) noexcept {
  const Position p{position_x, position_y};
  const RecentZone* zone = zone_at(cursor, p);
  if (zone == nullptr || !move_window(cursor, *zone, p))
    return query_general(cursor, x, y, z_ref, out);
  return query_layered<kSurface>(cursor, x, y, z_ref, out, p.x, p.y);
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
    return query_arriving<kSurface>(cursor, x, y, z_ref, out, p.x, p.y);
  const uint64_t key = page_key_at(*zone, p);
  cursor.visits = std::exchange(cursor.visited_page, key) == key ? cursor.visits + 1 : 1;
  const FoundPage found = cursor.slots.find(key);
  if (found && cursor.visits < kVisitsToMoveWindow) [[likely]] {
    const SlotHead& head = cursor.slots.heads[found.slot];
    const PagePoint at = page_point_at(*zone, p);
    const PlainSurface surface =
        read_plain<kSurface>(cursor.slots.sheets[found.slot].posts.data(),
                             cells_of_slot(cursor.slots, found.slot), at, four::Longs{at.x, at.y});
    if (head.sheets.get() == 1 && is_sound(surface, head, found.sequence, z_ref + cursor.allowance))
        [[likely]] {
      fetch_ahead(cursor, *zone, found.slot, p, at);
      return answer(cursor, {x, y}, p, surface.slope.z,
                    four::normal(surface.slope.per_cell, zone->slope_scale), surface.cell, 0, out);
    }
  }
  return query_arriving<kSurface>(cursor, x, y, z_ref, out, p.x, p.y);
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
  if (window.cells.cells == nullptr) [[unlikely]] {
    return query_layered<kSurface>(cursor, x, y, z_ref, out, p.x, p.y);
  }
  const PlainSurface surface =
      read_plain<kSurface>(window.posts, window.cells, window.point(p),
                           (position - lanes_of(window.corner)) >> window.shift);
  if (!is_sound(surface, *window.head, window.sequence, z_ref + cursor.allowance)) [[unlikely]] {
    return query_general(cursor, x, y, z_ref, out);
  }
  return answer(cursor, {x, y}, p, surface.slope.z,
                four::normal(surface.slope.per_cell, window.slope_scale), surface.cell, 0, out);
}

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
  const Normal normal = outside ? Normal{0, 0, 1} : normal_of(surface.height, column.slope_scale);
  write_sample(cursor, surface.height.z, four::Floats{normal.x, normal.y, normal.z, 0},
               surface.cell, layer, 0, out);
  out.error = surface.error;
  out.status = column.status;
  if (!outside && (surface.cell & cell::kFilled) != 0) out.status |= UF_FILLED;
  const uint32_t cell = outside ? surface.cell | cell::kOutside : surface.cell;
  look_up_conditions(cursor, column.position, at, out.z, cell).store(out);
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
  write_surface(cursor, column, {x, y}, std::max(in_reach, 1U) - 1, out);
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
    write_surface(cursor, column, world, layer, out[layer]);
    if (cursor.framed) to_frame(cursor.frame, out[layer]);
  }
  return count;
}

}  // namespace underfoot
