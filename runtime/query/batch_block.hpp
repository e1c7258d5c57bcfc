// The scalar half of a batch: it copies each point's posts out of the slots, for vector code to
// interpolate. Plain loads beat gather instructions at this.
#pragma once

#include <utility>

#include "runtime/query/locate.hpp"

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

/// Two by two pages of one zone, for points that straddle a page's border. They are numbered east,
/// then north, from 0 in the south-west.
struct PageQuad {
  static constexpr uint32_t kPages = 4;

  /// Around the corner of a page that is nearest to `p`, which lies in the zone.
  UF_INLINE PageQuad(const RecentZone& zone, Position p) noexcept {
    const uint64_t side = zone.page_mask() + 1;
    corner = page_corner_at(zone, {p.x - side / 2, p.y - side / 2});
    rect = part_of_zone(zone, corner, 2 * side);
  }

  /// False unless that page is resident and has one sheet.
  UF_INLINE bool find(const SlotTable& slots, const RecentZone& zone, uint32_t page) noexcept {
    const uint64_t side = zone.page_mask() + 1;
    const FoundPage found =
        slots.find(page_key_at(zone, {corner.x + page % 2 * side, corner.y + page / 2 * side}));
    if (!found) return false;
    posts[page] = slots.sheets[found.slot].posts.data();
    cells[page] = cells_of_slot(slots, found.slot);
    heads[page] = &slots.heads[found.slot];
    sequences[page] = found.sequence;
    return heads[page]->sheets.get() == 1;
  }

  /// Of every page that was found.
  UF_INLINE bool is_intact() const noexcept {
    bool unchanged = true;
    for (uint32_t page = 0; page < kPages; ++page) {
      unchanged &= heads[page] == nullptr || is_unchanged(*heads[page], sequences[page]);
    }
    return unchanged;
  }

  Position corner;
  PositionRect rect;  ///< The part that lies in the zone.
  std::array<const int32_t*, kPages> posts{};
  std::array<CellSource, kPages> cells;
  std::array<const SlotHead*, kPages> heads{};
  std::array<uint64_t, kPages> sequences{};
};

/// The same as fetch_from_sheet() for points in the pages of a quad, given the page of each.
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
    prefetch_cell<kSurface>(source.post);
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
  if (const RecentZone* zone = zone_at(cursor, last)) enter_page(cursor, *zone, last);
}

}  // namespace underfoot
