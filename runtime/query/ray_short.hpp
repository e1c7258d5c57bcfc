// The path of a short ray: one that ends within a few plain cells of a page with one sheet.
#pragma once

#include "runtime/query/ray_gaps.hpp"
#include "runtime/query/ray_hit.hpp"

namespace underfoot {

/// In metres, as the height pyramid would give it. `post` is the cell's south-west corner.
template <SurfaceKind kSurface>
UF_INLINE double top_of_cell(const int32_t* post) noexcept {
  constexpr int kApron = apron_of(kSurface);
  int32_t highest = INT32_MIN;
#pragma GCC unroll 4
  for (int j = -kApron; j <= 1 + kApron; ++j) {
#pragma GCC unroll 4
    for (int i = -kApron; i <= 1 + kApron; ++i)
      highest = std::max(highest, read_racing(post + j * kPageStride + i));
  }
  return static_cast<double>(int64_t{highest} + HeightPyramid::kMargin) * kHeightUnit;
}

/// On ground that has not moved, this gives the bits of the general search. False, with `out` in
/// any state, if the ray needs that search.
template <SurfaceKind kSurface>
UF_INLINE bool cast_short_ray(Cursor& cursor, const uf_ray& ray, const AimedRay& aimed,
                              uf_ray_hit& out) noexcept {
  const RayLine& line = aimed.line;
  const Stretch whole = between_heights(ray, line, cursor.lowest, cursor.highest);
  if (!(whole.from <= whole.to && whole.from <= kFurthestMetres)) [[unlikely]]
    return false;
  // Most rays start at their origin, whose cell can be found before the direction is ready.
  Position p = PositionScale::position({line.origin.x, line.origin.y});
  if (whole.from != 0) [[unlikely]]
    p = PositionScale::position({line.at(whole.from).x, line.at(whole.from).y});
  const CurrentPage& page = cursor.page;
  if (!(page.rect.holds(p) && page.is_intact())) [[unlikely]] {
    const RecentZone* zone = zone_at(cursor, p);
    if (zone == nullptr || !enter_page(cursor, *zone, p)) return false;
  }
  if (page.cells.cells == nullptr) [[unlikely]]
    return false;

  const CellRect open = cells_of(page).clipped(within_rim(cursor));
  const int32_t size = 1 << page.shift;
  int32_t x = cell_of(p.x) & -size, y = cell_of(p.y) & -size;
  const auto exit = [size](int32_t low, double origin, double step) {
    return step == 0 ? INFINITY : ((step > 0 ? low + size : low) - origin) / step;
  };
  double from = whole.from;
  double by_x = exit(x, line.origin.x, line.step.x), by_y = exit(y, line.origin.y, line.step.y);
  for (int cells = 0; cells < UF_RAY_LEAST_CELLS; ++cells) {
    if (x < open.x0 || x + size > open.x1 || y < open.y0 || y + size > open.y1) [[unlikely]]
      return false;
    const int i = (x >> page.shift) & (kPageCells - 1), j = (y >> page.shift) & (kPageCells - 1);
    const uint16_t code = read_racing(page.cells.at(j * kPageCells + i));
    if ((code & kNotPlainGround) != 0) [[unlikely]]
      return false;
    const int32_t* post = page.posts + Sheet::post_index(i, j);

    // This is std::clamp, whose references would take these values through memory.
    const double border = by_y < by_x ? by_y : by_x, end = whole.to;
    const double to = border < from ? from : end < border ? end : border;
    if (line.origin.z + line.step.z * (line.step.z < 0 ? to : from) <=
        top_of_cell<kSurface>(post)) {
      const auto gap = CellPassage(line, {from, to}, {1.0 * x, 1.0 * y}, per_size_of(page))
                           .gap_above<kSurface>(post);
      if (!(gap[0] > 0)) [[unlikely]]
        return false;
      if (const std::optional<double> root =
              gap[0] > reach_of(gap) ? std::nullopt : first_root(gap)) [[likely]] {
        return write_plain_hit<kSurface>(cursor, ray, aimed, from + *root * (to - from),
                                         {x, y, x + size, y + size}, post, code, out) &&
               page.is_intact();
      }
    }
    if (to >= whole.to) {
      write_miss(ray.length, 0, out);
      return page.is_intact() && !cursor.overlay_stamp().has_earthworks();
    }
    from = to;
    if (by_x <= by_y) {
      x += line.step.x > 0 ? size : -size;
      by_x = exit(x, line.origin.x, line.step.x);
    } else {
      y += line.step.y > 0 ? size : -size;
      by_y = exit(y, line.origin.y, line.step.y);
    }
  }
  return false;
}

}  // namespace underfoot
