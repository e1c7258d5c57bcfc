// The geometry of a page's cut cells, for work that has no deadline. Places are in cells from the
// page's south-west corner.
#pragma once

#include "format/convex.hpp"
#include "format/page.hpp"

namespace underfoot {

inline Box box_of_cell(int i, int j) {
  return {1.0 * i, 1.0 * j, i + 1.0, j + 1.0};
}

/// Calls visit(outline, column) for each piece under `link` that has a part in `within`.
template <class Visit>
void for_each_piece(const Cuts& cuts, CutLink link, const Outline& within, Visit&& visit) {
  if (within.empty()) return;
  if (is_piece(link)) return visit(within, cuts.column(link));
  const CutNode& node = cuts.nodes[link];
  if (node.ahead == node.behind) return for_each_piece(cuts, node.ahead, within, visit);
  const CutLine& line = cuts.lines[node.line];
  for_each_piece(cuts, node.behind,
                 part_where(within, [&](Point p) { return -line.distance_to(p); }), visit);
  for_each_piece(cuts, node.ahead, part_where(within, [&](Point p) { return line.distance_to(p); }),
                 visit);
}

/// In metres, at a place in cell (i, j).
inline double height_of(const Page& page, SurfaceKind kind, const CutSurface& surface, int i, int j,
                        Point at) {
  const double z = page.cuts.planes[surface.plane].height_at(at);
  if (surface.sheet == CutSurface::kNoSheet) return z;
  return z + height_in_cell(page.sheets[surface.sheet], kind, i, j, {at.x - i, at.y - j});
}

/// Calls visit(point) with points whose convex hull holds a surface over a piece of cell (i, j).
/// Both kinds of sheet are weighted means of their posts, and reproduce a plane.
template <class Visit>
void for_each_hull_point(const Page& page, SurfaceKind kind, const CutSurface& surface, int i,
                         int j, const Outline& piece, Visit&& visit) {
  const CutPlane& plane = page.cuts.planes[surface.plane];
  if (surface.sheet == CutSurface::kNoSheet) {
    for (const Point p : piece) visit(Vec3{p.x, p.y, plane.height_at(p)});
    return;
  }
  const Sheet& sheet = page.sheets[surface.sheet];
  const int apron = apron_of(kind);
  for (int y = j - apron; y <= j + 1 + apron; ++y) {
    for (int x = i - apron; x <= i + 1 + apron; ++x) {
      const Point p{1.0 * x, 1.0 * y};
      visit(Vec3{p.x, p.y, plane.height_at(p) + sheet.post(x, y) * kHeightUnit});
    }
  }
}

/// A face's corners, in the terrain's coordinates.
inline std::vector<Vec3> corners_of(const Cuts& cuts, const CutFace& face, const Lattice& lattice) {
  std::vector<Vec3> corners;
  corners.reserve(face.vertices.size());
  for (const uint32_t id : face.vertices) {
    const Vec3& v = cuts.vertices[id];
    corners.push_back({v.x + lattice.origin.x, v.y + lattice.origin.y, v.z});
  }
  return corners;
}

}  // namespace underfoot
