#include "format/cut_ground.hpp"

#include <algorithm>
#include <cmath>

#include "format/pieces.hpp"
#include "format/provenance.hpp"

namespace underfoot {

void CutGround::read(const Page& page, int i, int j, const Box& part) {
  const CutCell& cut = *page.cut_cell(i, j);
  const Box box{i + part.xmin, j + part.ymin, i + part.xmax, j + part.ymax};
  pieces_.clear();
  is_blocked_ = has_wall(page, cut, box);
  const auto add_piece = [&](const Outline& piece, std::span<const CutSurface> column) {
    const auto ground = std::ranges::find_if(column, is_outdoor_ground, &CutSurface::cell);
    if (ground == column.end()) return void(is_blocked_ = true);
    pieces_.push_back({facet_of(page, *ground, i, j, piece),
                       area_of(piece) / (box.width() * box.height()),
                       uint16_t(ground->cell & cell::kMaterialMask)});
    is_blocked_ = is_blocked_ || (!is_piece(cut.root) && has_step(page, *ground, i, j, piece));
  };
  for_each_piece(page.cuts, cut.root, outline_of(box), add_piece);
}

Facet CutGround::facet_of(const Page& page, const CutSurface& surface, int i, int j,
                          const Outline& piece) const {
  Facet facet{0, 0, 0, {}};
  if (surface.sheet != CutSurface::kNoSheet) {
    Box around{INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (const Point p : piece) around = around.joined({p.x, p.y, p.x, p.y});
    const Box box = around.grown(1e-9),
              part{box.xmin - i, box.ymin - j, box.xmax - i, box.ymax - j};
    facet = (terrain_.surface == SurfaceKind::smooth ? smooth_facet : linear_facet)(
        page.sheets[surface.sheet], i, j, part);
  }
  const CutPlane& plane = page.cuts.planes[surface.plane];
  const auto height = [&](Point p) { return plane.height_at(p) / kHeightUnit; };
  const auto [lowest, highest] = std::ranges::minmax(piece, {}, height);
  const Point rise{plane.rise_x / kHeightUnit, plane.rise_y / kHeightUnit};
  const double steepest = std::sqrt(facet.steepest) + std::sqrt(rise.x * rise.x + rise.y * rise.y);
  return {facet.low + height(lowest),
          facet.high + height(highest),
          steepest * steepest,
          {facet.gradient.x + rise.x, facet.gradient.y + rise.y}};
}

/// Looks just past each side of the piece, near both of its ends.
bool CutGround::has_step(const Page& page, const CutSurface& ground, int i, int j,
                         const Outline& piece) {
  const double past = kLeastTolerance / terrain_.lattice.spacing(page.key.level);
  for (size_t k = 0; k < piece.size(); ++k) {
    const Point a = piece[k], b = piece[(k + 1) % piece.size()];
    const double length = std::sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
    if (length < 20 * past) continue;
    for (const double share : {0.1, 0.9}) {
      const Point on = along(a, b, share);
      const Point beyond{on.x + (b.y - a.y) / length * past, on.y + (a.x - b.x) / length * past};
      if (std::abs(ground_at(in_metres(page, beyond)) -
                   height_of(page, terrain_.surface, ground, i, j, on)) > kLeastCliff)
        return true;
    }
  }
  return false;
}

bool CutGround::has_wall(const Page& page, const CutCell& cut, const Box& box) {
  const Point low = in_metres(page, {box.xmin, box.ymin}),
              high = in_metres(page, {box.xmax, box.ymax});
  return std::ranges::any_of(page.cuts.faces_of(cut), [&](uint32_t id) {
    const CutFace& face = page.cuts.faces[id];
    if ((face.flags & CutFace::kSteep) == 0) return false;
    double lowest = INFINITY, highest = -INFINITY;
    for (const Vec3& corner :
         part_over(corners_of(page.cuts, face, terrain_.lattice), {low.x, low.y, high.x, high.y})) {
      const double above = corner.z - ground_at(corner.plan());
      lowest = std::fmin(lowest, above), highest = std::fmax(highest, above);
    }
    return is_in_the_way(lowest, highest);
  });
}

Point CutGround::in_metres(const Page& page, Point p) const {
  return terrain_.lattice.post(page.key.level, page.key.cells().x0 + p.x,
                               page.key.cells().y0 + p.y);
}

double CutGround::ground_at(Point p) {
  const StoredSurface* ground = ground_of(reader_.at(p));
  return ground != nullptr ? ground->z : NAN;
}

}  // namespace underfoot
