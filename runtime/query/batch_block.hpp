// The scalar half of a batch: it finds each point's posts in the slots, for vector code to read and
// interpolate.
#pragma once

#include <utility>

#include "runtime/query/batch_query.hpp"
#include "runtime/query/locate.hpp"

namespace underfoot {

inline constexpr size_t kBlockPoints = 64;

/// The pages that a block reads. What it read counts only if they are intact afterwards.
class PagesRead {
 public:
  /// kBlockPoints times at most.
  UF_INLINE void add(const SlotHead& head, uint64_t sequence) noexcept {
    heads_[count_] = &head, sequences_[count_++] = sequence;
  }
  UF_INLINE bool are_intact() const noexcept {
    for (size_t page = 0; page < count_; ++page) {
      if (!is_unchanged(*heads_[page], sequences_[page])) return false;
    }
    return true;
  }

 private:
  size_t count_ = 0;
  std::array<const SlotHead*, kBlockPoints> heads_;
  std::array<uint64_t, kBlockPoints> sequences_;
};

struct alignas(64) Block {
  template <class Value>
  using Each = std::array<Value, kBlockPoints>;

  Each<uint64_t> position_x, position_y;
  Each<uint32_t> page_x, page_y;  ///< PagePoint.
  /// The address of the south-west post of the point's cell. Vector code works it out as a number.
  Each<uint64_t> post_address;
  Each<float> slope_scale;
  Each<uint16_t> cell;
  Each<uint8_t> layer;
  size_t scale_mask = SIZE_MAX;  ///< 0 if the first vector of slope scales stands for them all.
  PagesRead pages;

  UF_INLINE void set_slope_scale(float of_all) noexcept {
    std::fill_n(slope_scale.begin(), kBatchStep, of_all);
    scale_mask = 0;
  }
  UF_INLINE Position position(size_t point) const noexcept {
    return {position_x[point], position_y[point]};
  }
  UF_INLINE PagePoint page_point(size_t point) const noexcept {
    return {page_x[point], page_y[point]};
  }
  UF_INLINE const int32_t* post(size_t point) const noexcept {
    return std::bit_cast<const int32_t*>(post_address[point]);
  }
  UF_INLINE void set_post(size_t point, const int32_t* post) noexcept {
    post_address[point] = std::bit_cast<uint64_t>(post);
  }
};

/// For points that all lie in one page, with page_x and page_y set.
UF_INLINE void read_cells(CellSource cells, size_t count, Block& block) noexcept {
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
    found[page] =
        slots.find(page_key_at(zone, {corner.x + page % 2 * side, corner.y + page / 2 * side}));
    if (!found[page]) return false;
    posts[page] = slots.sheets[found[page].slot].posts.data();
    cells[page] = cells_of_slot(slots, found[page].slot);
    return slots.heads[found[page].slot].sheets.get() == 1;
  }

  Position corner;
  PositionRect rect;  ///< The part that lies in the zone.
  std::array<FoundPage, kPages> found;
  std::array<const int32_t*, kPages> posts{};
  std::array<CellSource, kPages> cells;
};

/// For points in the pages of a quad, given the page of each. Their addresses are still those of a
/// sheet at address 0.
UF_INLINE void find_in_sheets(const SlotTable& slots, const PageQuad& quad, const uint32_t* pages,
                              size_t count, Block& block) noexcept {
#pragma GCC unroll 8
  for (size_t point = 0; point < count; ++point) {
    block.post_address[point] += std::bit_cast<uint64_t>(quad.posts[pages[point]]);
  }
  const uint16_t first_cell = read_racing(quad.cells[pages[0]].cells);
  bool are_alike = true;
  for (uint32_t page = 0; page < PageQuad::kPages; ++page) {
    if (!quad.found[page]) continue;
    block.pages.add(slots.heads[quad.found[page].slot], quad.found[page].sequence);
    are_alike &= quad.cells[page].mask == 0 && read_racing(quad.cells[page].cells) == first_cell;
  }
  if (are_alike) [[likely]]
    return block.cell.fill(first_cell);
  for (size_t point = 0; point < count; ++point) {
    block.cell[point] = read_racing(quad.cells[pages[point]].at(block.page_point(point).cell()));
  }
}

/// For points anywhere, with their positions set. It finds and prefetches them all before it reads
/// any, so that cache misses overlap. A point that it cannot serve gets an absent cell.
template <SurfaceKind kSurface>
__attribute__((noinline)) void find_scattered(Cursor& cursor, size_t count, const double* z_ref,
                                              Block& block) noexcept {
  static constexpr uint16_t kUnserved = cell::kAbsent;
  std::array<const uint16_t*, kBlockPoints> cells;
  const SlotTable slots = cursor.slots;
  uint64_t key = kNoKey;
  FoundPage found;

  for (size_t point = 0; point < count; ++point) {
    const Position p = block.position(point);
    const RecentZone* zone = zone_at(cursor, p);
    const uint64_t own_key = zone != nullptr ? page_key_at(*zone, p) : kNoKey;
    if (std::exchange(key, own_key) != own_key && zone != nullptr) {
      found = slots.find(key);
      if (found) block.pages.add(slots.heads[found.slot], found.sequence);
    }
    block.layer[point] = 0;
    if (zone == nullptr || !found) [[unlikely]] {
      block.set_post(point, slots.sheets->posts.data() + Sheet::post_index(0, 0));
      cells[point] = &kUnserved;
      block.page_x[point] = block.page_y[point] = 0;
      block.slope_scale[point] = 0;
      continue;
    }
    const PagePoint at = page_point_at(*zone, p);
    block.page_x[point] = at.x;
    block.page_y[point] = at.y;
    block.slope_scale[point] = zone->slope_scale;
    const int32_t* post = slots.sheets[found.slot].posts.data() + at.post();
    const uint16_t* cell = cells_of_slot(slots, found.slot).at(at.cell());
    if (slots.heads[found.slot].sheets.get() != 1) [[unlikely]] {
      const double limit = z_ref != nullptr ? z_ref[point] + cursor.allowance : INFINITY;
      const ChosenSheet chosen = choose_sheet<kSurface>(slots, found.slot, at, limit);
      if (chosen.posts != nullptr) post = chosen.posts + at.post();
      block.layer[point] = chosen.layer;
      block.cell[point] = chosen.cell;
      cell = &block.cell[point];
    }
    block.set_post(point, post);
    cells[point] = cell;
    prefetch_cell<kSurface>(post);
    __builtin_prefetch(cell);
  }
  for (size_t point = 0; point < count; ++point) block.cell[point] = read_racing(cells[point]);
  // The next block is likely to begin where this one ends.
  const Position last = block.position(count - 1);
  if (const RecentZone* zone = zone_at(cursor, last)) enter_page(cursor, *zone, last);
}

}  // namespace underfoot
