#include "runtime/query/sheet_bounds.hpp"

#include "runtime/query/locate.hpp"

namespace underfoot {

namespace {

/// The differences between neighbouring posts, in kHeightUnit. On either kind of surface, a slope
/// is a weighted mean of those that its cell reads.
struct PostSteps {
  /// East, north, east and north.
  four::Floats least = four::Floats{} + INFINITY, most = four::Floats{} - INFINITY;

  UF_INLINE void add(four::Floats steps) noexcept {
    least = four::least(least, steps), most = four::most(most, steps);
  }

  template <SurfaceKind kSurface>
  UF_INLINE void add_cell(const int32_t* post) noexcept {
    four::Shape shape;
    four::read_shape<kSurface>(post, shape);
    if constexpr (kSurface == SurfaceKind::linear) return add(shape.terms[0]);
    const auto along_row = [&](size_t row) {
      const four::Floats posts = shape.terms[row];
      return __builtin_shufflevector(posts, posts, 1, 2, 3, 3) -
             __builtin_shufflevector(posts, posts, 0, 1, 2, 2);
    };
    const auto to_next_row = [&](size_t row) { return shape.terms[row + 1] - shape.terms[row]; };
    const auto keep = [&](four::Floats& kept, auto pick) {
      const four::Floats east =
          pick(pick(along_row(0), along_row(1)), pick(along_row(2), along_row(3)));
      const four::Floats north = pick(pick(to_next_row(0), to_next_row(1)), to_next_row(2));
      kept = pick(kept, pick(__builtin_shufflevector(east, north, 0, 4, 1, 5),
                             __builtin_shufflevector(east, north, 2, 6, 3, 7)));
    };
    keep(least, [](four::Floats a, four::Floats b) { return four::least(a, b); });
    keep(most, [](four::Floats a, four::Floats b) { return four::most(a, b); });
  }
};

/// `corners` are the box's, and its north-east one is last.
template <SurfaceKind kSurface>
UF_INLINE SheetBounds bound_posts(const int32_t* posts, const std::array<PagePoint, 4>& corners,
                                  double slope_scale) noexcept {
  PostSteps steps;
#pragma GCC unroll 4
  for (const PagePoint corner : corners) steps.add_cell<kSurface>(posts + corner.post());
  const auto far_half = [](four::Floats v) { return __builtin_shufflevector(v, v, 2, 3, 2, 3); };
  const four::Floats least = four::least(steps.least, far_half(steps.least));
  const four::Floats most = four::most(steps.most, far_half(steps.most));
  const four::Floats largest = four::most(most, -least);
  const double across_cell = largest[0] + largest[1];
  return {posts,
          {least[0] * slope_scale, least[1] * slope_scale},
          {most[0] * slope_scale, most[1] * slope_scale},
          across_cell * slope_scale,
          across_cell * (kHeightUnit / (1 << 16))};
}

template <SurfaceKind kSurface>
std::optional<SheetBounds> bound_taken_sheet(const Cursor& cursor, PagePoint low, PagePoint high,
                                             double limit) noexcept {
  const std::array<PagePoint, 4> corners{{low, {high.x, low.y}, {low.x, high.y}, high}};
  std::optional<SheetBounds> taken;
  bool are_plain = true;
  double bottom = -INFINITY, top = -INFINITY, top_of_others = -INFINITY;
  for_each_sheet(
      cursor.slots,
      cursor.page.slot, [&](const int32_t* posts, CellSource cells) __attribute__((always_inline)) {
        uint32_t in_any = 0, in_all = cell::kAbsent;
#pragma GCC unroll 4
        for (const PagePoint corner : corners) {
          const uint16_t code = read_racing(cells.at(corner.cell()));
          in_any |= code, in_all &= code;
        }
        if (in_all != 0) return;
        are_plain &= (in_any & kNeedsGeneralPath) == 0;
        const SheetBounds bounds = bound_posts<kSurface>(posts, corners, cursor.page.slope_scale);
        // No post that the box reads is over two cells from this one on either axis.
        const double middle = read_racing(posts + high.post()) * kHeightUnit;
        const double spread =
            2 * bounds.steepest * kHeightUnit / cursor.page.slope_scale + 2 * bounds.rounding;
        if (!is_in_reach(middle - spread, limit)) return;
        double other_top = middle + spread;
        if (middle - spread > bottom) {
          taken = bounds, bottom = middle - spread;
          std::swap(top, other_top);
        }
        top_of_others = std::max(top_of_others, other_top);
      });
  return are_plain && top_of_others < bottom ? taken : std::nullopt;
}

}  // namespace

std::optional<SheetBounds> bound_sheet(Cursor& cursor, const Box& box, double limit) noexcept {
  if (cursor.ruts.is_on() || cursor.overlay_stamp().has_earthworks()) return {};
  const Position low = cursor.scale.position(box.xmin, box.ymin);
  const Position high = cursor.scale.position(box.xmax, box.ymax);
  const CurrentPage& page = cursor.page;
  const auto is_small = [&](uint32_t shift) {
    return cell_of(high.x, shift) - cell_of(low.x, shift) <= 1 &&
           cell_of(high.y, shift) - cell_of(low.y, shift) <= 1;
  };
  if (!page.rect.holds(low)) {
    const RecentZone* zone = zone_at(cursor, low);
    if (zone == nullptr || !zone->rect.holds(high) || !is_small(zone->shift)) return {};
    enter_page(cursor, *zone, low);
  }
  if (!page.rect.holds(high) || !is_small(page.shift)) return {};
  using enum SurfaceKind;
  return cursor.surface == linear
             ? bound_taken_sheet<linear>(cursor, page.point(low), page.point(high), limit)
             : bound_taken_sheet<smooth>(cursor, page.point(low), page.point(high), limit);
}

}  // namespace underfoot
