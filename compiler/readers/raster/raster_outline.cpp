#include "compiler/readers/raster/raster_outline.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/geo/grid.hpp"

namespace underfoot {
namespace {

/// Visits the places of `within` that are `radius` from (i, j), on the axis where they are further.
template <class Visit>
void for_each_in_ring(int i, int j, int radius, const CellRect& within, Visit&& visit) {
  for (int y = std::max(j - radius, within.y0); y <= std::min(j + radius, within.y1 - 1); ++y) {
    const int stride = std::abs(y - j) == radius ? 1 : 2 * radius;
    for (int x = i - radius; x <= i + radius; x += stride) {
      if (within.contains(x, y)) visit(x, y);
    }
  }
}

}  // namespace

CellRect RasterOutline::all_cells() const {
  return widened(heights_.valid, 0, -1);
}

bool RasterOutline::has_surface(int i, int j) {
  const auto post = [&](int x, int y) { return reader_.value(*heights_.store, x, y); };
  return all_cells().contains(i, j) &&
         !std::isnan(post(i, j) + post(i + 1, j) + post(i, j + 1) + post(i + 1, j + 1));
}

/// Whether a block and those around it have no void, and the rim does not pass through it.
bool RasterOutline::is_inland(int bx, int by) const {
  const CellRect near = widened(pixels_of_block(bx, by), 1, 2);
  bool inland = near.clipped(heights_.valid) == near;
  for_each_in(inland ? near.coarsened(kBlockShift) : CellRect{}, [&](int x, int y) {
    inland &= heights_.posts[heights_.store->index(x, y)] ==
              pixels_of_block(x, y).clipped(heights_.valid).area();
  });
  return inland;
}

void RasterOutline::add_rim(const CellRect& cells, std::vector<Point>& ends) {
  const CellRect wanted = cells.clipped(all_cells());
  if (wanted.empty()) return;
  for_each_in(wanted.coarsened(kBlockShift), [&](int bx, int by) {
    if (heights_.posts[heights_.store->index(bx, by)] == 0 || is_inland(bx, by)) return;
    const CellRect part = pixels_of_block(bx, by).clipped(wanted);
    Grid<uint8_t> has(widened(part, 1, 1));
    for_each_in(has.rect(), [&](int i, int j) { has(i, j) = has_surface(i, j) ? 1 : 0; });
    for_each_in(part, [&](int i, int j) {
      if (has(i, j) == 0) return;
      const double x = i, y = j;
      if (has(i, j - 1) == 0) ends.insert(ends.end(), {{x, y}, {x + 1, y}});
      if (has(i + 1, j) == 0) ends.insert(ends.end(), {{x + 1, y}, {x + 1, y + 1}});
      if (has(i, j + 1) == 0) ends.insert(ends.end(), {{x + 1, y + 1}, {x, y + 1}});
      if (has(i - 1, j) == 0) ends.insert(ends.end(), {{x, y + 1}, {x, y}});
    });
  });
}

std::optional<CellRect> RasterOutline::cell_near(Point p) {
  const CellRect all = all_cells();
  const auto i = static_cast<int>(std::clamp<double>(p.x, all.x0, all.x1 - 1));
  const auto j = static_cast<int>(std::clamp<double>(p.y, all.y0, all.y1 - 1));
  std::optional<CellRect> nearest;
  double least = INFINITY;
  const auto consider = [&](int x, int y) {
    const double dx = p.x - std::clamp<double>(p.x, x, x + 1),
                 dy = p.y - std::clamp<double>(p.y, y, y + 1);
    if (dx * dx + dy * dy < least && has_surface(x, y))
      least = dx * dx + dy * dy, nearest = only(x, y);
  };
  // A cell that is first met in a corner of one ring may be further than one in a later ring.
  for (int radius = 0, last = kBlockSide; radius <= last; ++radius) {
    for_each_in_ring(i, j, radius, all, consider);
    if (nearest) last = std::min(last, radius + radius / 2 + (radius > 0 ? 1 : 0));
  }
  const CellRect blocks = all.coarsened(kBlockShift);
  for (int radius = 0; !nearest && radius < std::max(blocks.x1, blocks.y1); ++radius) {
    for_each_in_ring(i >> kBlockShift, j >> kBlockShift, radius, blocks, [&](int bx, int by) {
      if (heights_.posts[heights_.store->index(bx, by)] > 0)
        for_each_in(pixels_of_block(bx, by), consider);
    });
  }
  return nearest;
}

}  // namespace underfoot
