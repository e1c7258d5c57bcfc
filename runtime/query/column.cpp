#include "runtime/query/column.hpp"

#include "runtime/loader/demand_loader.hpp"
#include "runtime/query/cut_cell.hpp"
#include "runtime/query/locate.hpp"

namespace underfoot {

namespace {

template <SurfaceKind kSurface>
void read_surfaces(const Cursor& cursor, PagePoint at, Column& out) noexcept {
  const ResidentCuts cuts = current_cuts(cursor);
  if (const uint32_t number = cuts.exist() ? cuts.cell_number(at.cell()) : 0) {
    const CutLink piece =
        find_piece(cuts, cuts.cell(number).root, place_in_page(at), [](const CutLine&, double) {});
    return for_each_surface(cuts, piece, [&](const CutSurface& surface) {
      const four::Shape shape = shape_of<kSurface>(cursor, cuts, surface, at);
      out.insert({height_from(four::slope_in<kSurface>(shape, four::fractions(at))), surface.cell,
                  surface.error});
      return true;
    });
  }
  for_each_sheet(cursor.slots, cursor.page.slot, [&](const int32_t* posts, CellSource cells) {
    const uint16_t code = read_racing(cells.at(at.cell()));
    if ((code & cell::kAbsent) != 0) return;
    out.insert({interpolate<kSurface>(posts + at.post(), at), code, 0});
  });
}

bool read_resident(Cursor& cursor, Position p, Column& out) noexcept {
  const CurrentPage& page = cursor.page;
  if (!(page.rect.holds(p) && page.is_intact()) && !enter_page(cursor, *zone_at(cursor, p), p)) {
    return false;
  }
  out.count = 0;
  if (cursor.surface == SurfaceKind::linear) {
    read_surfaces<SurfaceKind::linear>(cursor, page.point(p), out);
  } else {
    read_surfaces<SurfaceKind::smooth>(cursor, page.point(p), out);
  }
  return page.is_intact();
}

/// `p` lies in the terrain's rectangle.
void read_at(Cursor& cursor, Position p, Column& out) noexcept {
  bool resident = read_resident(cursor, p, out);
  while (!resident && load_on_demand(cursor)) resident = read_resident(cursor, p, out);
  out.status = 0;
  if (!resident || out.count == 0) {
    out.count = 0;
    out.status = UF_COARSE;
    read_coarse_column(cursor, p, out);
    cursor.record->missed_page.set(cursor.page.key);
  } else if (out.surfaces[0].error != 0) {
    out.status = UF_INEXACT;
  }
  out.slope_scale = cursor.page.slope_scale;
  out.position = p;
  if ((out.surfaces[0].cell & cell::kOutside) != 0) out.status |= UF_OUTSIDE;
}

/// The coordinate, or the nearest in the next cell if that is within `tolerance`.
uint64_t across_edge(uint64_t at, uint64_t tolerance) noexcept {
  if ((at & kFractionMask) < tolerance) return (at & ~kFractionMask) - 1;
  if ((~at & kFractionMask) < tolerance) return (at | kFractionMask) + 1;
  return at;
}

/// A cell with no terrain shares its edges with up to three that may have some.
__attribute__((noinline)) void prefer_terrain_across_edges(Cursor& cursor, Position p,
                                                           Column& out) noexcept {
  const double tolerance = kRimMetres * cursor.scale.cells_per_metre * (1 << kFractionBits);
  const auto units = static_cast<uint64_t>(std::clamp(tolerance, 2.0, kFractionMask / 4.0));
  const Position other{across_edge(p.x, units), across_edge(p.y, units)};
  for (const Position next : {Position{other.x, p.y}, Position{p.x, other.y}, other}) {
    if ((next.x == p.x && next.y == p.y) || !cursor.extent.holds(next)) continue;
    Column beside;
    read_at(cursor, next, beside);
    if ((beside.status & UF_OUTSIDE) == 0) {
      std::copy_n(beside.surfaces.begin(), beside.count, out.surfaces.begin());
      out.count = beside.count, out.status = beside.status, out.slope_scale = beside.slope_scale;
      out.position = next;
      return;
    }
  }
}

/// For a point on the far sides of the terrain's rectangle, or beyond it.
__attribute__((noinline)) void read_at_rim(Cursor& cursor, Point asked, Column& out) noexcept {
  const CellRect& extent = cursor.view.header->extent;
  const Point nearest{std::clamp<double>(asked.x, extent.x0, extent.x1),
                      std::clamp<double>(asked.y, extent.y0, extent.y1)};
  Position p = PositionScale::position(nearest);
  p = {std::min(p.x, position_of_cell(extent.x1) - 1),
       std::min(p.y, position_of_cell(extent.y1) - 1)};
  read_at(cursor, p, out);

  const double beyond = std::max(std::abs(asked.x - nearest.x), std::abs(asked.y - nearest.y));
  if (beyond > std::max(kRimMetres * cursor.scale.cells_per_metre, double{kFractionUnit})) {
    out.status |= UF_OUTSIDE;
  } else if ((out.status & UF_OUTSIDE) != 0) {
    prefer_terrain_across_edges(cursor, p, out);
  }
}

}  // namespace

bool load_on_demand(Cursor& cursor) noexcept {
  return cursor.demand != nullptr && cursor.demand->load(cursor.page.key);
}

void read_column(Cursor& cursor, double x, double y, Column& out) noexcept {
  const Point asked = cursor.scale.cells(x, y);
  const Position p = PositionScale::position(asked);
  if (!cursor.extent.holds(p)) return read_at_rim(cursor, asked, out);
  read_at(cursor, p, out);
  if ((out.status & UF_OUTSIDE) != 0) prefer_terrain_across_edges(cursor, p, out);
}

}  // namespace underfoot
