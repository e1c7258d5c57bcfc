// The scalar half of a batch: it copies each point's posts out of the slots, for vector code to
// interpolate. Plain loads beat gather instructions at this.
#pragma once

#include <utility>

#include "runtime/query/locate.hpp"
#include "runtime/query/page_quad.hpp"
#include "runtime/query/point_query.hpp"

namespace underfoot {

inline constexpr size_t kBlockPoints = 64;

template <SurfaceKind kSurface>
struct alignas(64) Block {
  /// A point reads kSide x kSide posts.
  static constexpr size_t kSide = kSurface == SurfaceKind::linear ? 2 : 4;
  template <class Value>
  using Each = std::array<Value, kBlockPoints>;

  Each<uint64_t> position_x, position_y;
  Each<uint32_t> page_x, page_y;  ///< PagePoint.
  Each<uint32_t> post_index;
  Each<float> slope_scale;
  /// South to north; in each, every point's kSide posts together.
  std::array<std::array<int32_t, kSide * kBlockPoints>, kSide> rows;
  Each<uint16_t> cell;
  Each<uint8_t> layer;

  UF_INLINE PagePoint page_point(size_t point) const noexcept {
    return {page_x[point], page_y[point]};
  }
  UF_INLINE void copy_posts(size_t point, const int32_t* south_west) noexcept {
    const int32_t* first = south_west - apron_of(kSurface) * (kPageStride + 1);
    for (size_t row = 0; row < kSide; ++row) {
      copy_racing(&rows[row][point * kSide], first + row * kPageStride, kSide);
    }
  }
};

/// For points that all lie in one page, with page_x, page_y and post_index set.
template <SurfaceKind kSurface>
UF_INLINE void fetch_from_sheet(const int32_t* posts, CellSource cells, size_t count,
                                Block<kSurface>& block) noexcept {
#pragma GCC unroll 8
  for (size_t point = 0; point < count; ++point) {
    block.copy_posts(point, posts + block.post_index[point]);
  }
  if (cells.mask == 0) return block.cell.fill(read_racing(cells.cells));
  for (size_t point = 0; point < count; ++point) {
    block.cell[point] = read_racing(cells.at(block.page_point(point).cell()));
  }
}

/// The same for points in the pages of a quad, given the page of each.
template <SurfaceKind kSurface>
UF_INLINE void fetch_from_sheets(const PageQuad& quad, const uint32_t* pages, size_t count,
                                 Block<kSurface>& block) noexcept {
#pragma GCC unroll 4
  for (size_t point = 0; point < count; ++point) {
    block.copy_posts(point, quad.posts[pages[point]] + block.post_index[point]);
    block.cell[point] = read_racing(quad.cells[pages[point]].at(block.page_point(point).cell()));
  }
}

/// For points anywhere, with their positions set. It finds and prefetches them all before it reads
/// any, so that cache misses overlap. A point that it cannot serve gets an absent cell.
template <SurfaceKind kSurface>
__attribute__((noinline)) void fetch_scattered(Cursor& cursor, size_t count, const double* z_ref,
                                               Block<kSurface>& block) noexcept {
  struct Source {
    const int32_t* post;
    const uint16_t* cell;
    const SlotHead* head;
    uint64_t sequence;
  };
  static constexpr uint16_t kUnserved = cell::kAbsent;
  std::array<Source, kBlockPoints> sources;
  const SlotTable slots = cursor.slots;
  uint64_t key = kNoKey;
  FoundPage found;

  for (size_t point = 0; point < count; ++point) {
    const Position p{block.position_x[point], block.position_y[point]};
    const RecentZone* zone = zone_at(cursor, p);
    const uint64_t own_key = zone != nullptr ? page_key_at(*zone, p) : kNoKey;
    if (std::exchange(key, own_key) != own_key && zone != nullptr) found = slots.find(key);
    Source& source = sources[point];
    block.layer[point] = 0;
    if (zone == nullptr || !found) [[unlikely]] {
      source = {slots.sheets->posts.data() + Sheet::post_index(0, 0), &kUnserved, slots.heads, 0};
      block.page_x[point] = block.page_y[point] = 0;
      block.slope_scale[point] = 0;
      continue;
    }
    const PagePoint at = page_point_at(*zone, p);
    block.page_x[point] = at.x;
    block.page_y[point] = at.y;
    block.slope_scale[point] = zone->slope_scale;
    source = {slots.sheets[found.slot].posts.data() + at.post(),
              cells_of_slot(slots, found.slot).at(at.cell()), &slots.heads[found.slot],
              found.sequence};
    if (source.head->sheets.get() != 1) [[unlikely]] {
      const double limit = z_ref != nullptr ? z_ref[point] + cursor.allowance : INFINITY;
      const ChosenSheet chosen = choose_sheet<kSurface>(slots, found.slot, at, limit);
      if (chosen.posts != nullptr) source.post = chosen.posts + at.post();
      block.layer[point] = chosen.layer;
      block.cell[point] = chosen.cell;
      source.cell = &block.cell[point];
    }
    __builtin_prefetch(source.post);
    __builtin_prefetch(source.post + kPageStride);
    __builtin_prefetch(source.cell);
  }
  for (size_t point = 0; point < count; ++point) {
    const Source& source = sources[point];
    block.copy_posts(point, source.post);
    const uint16_t code = read_racing(source.cell);
    block.cell[point] = is_unchanged(*source.head, source.sequence) ? code : kUnserved;
  }
  // The next block is likely to begin where this one ends.
  const Position last{block.position_x[count - 1], block.position_y[count - 1]};
  if (const RecentZone* zone = zone_at(cursor, last)) move_window(cursor, *zone, last);
}

}  // namespace underfoot
