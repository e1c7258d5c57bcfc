#include "compiler/pages/draft.hpp"

#include <cmath>

namespace underfoot {
namespace {

/// A micrometre, as a power of two.
constexpr double kFine = 0x1p-20;

double rounded_to(double unit, double value) {
  // Adding zero makes -0 and 0 alike.
  return std::round(value / unit) * unit + 0.0;
}

}  // namespace

PageFrame::PageFrame(const Lattice& lattice, PageKey key)
    : corner_(lattice.post(key.level, key.cells().x0, key.cells().y0)),
      spacing_(lattice.spacing(key.level)),
      line_unit_(std::ldexp(kFine, -std::max(0, std::ilogb(spacing_)))),
      rise_unit_(std::ldexp(kFine / kPageCells, std::min(0, std::ilogb(spacing_)))) {}

Box PageFrame::in_metres(const Box& box) const {
  const Point low = in_metres(Point{box.xmin, box.ymin}),
              high = in_metres(Point{box.xmax, box.ymax});
  return {low.x, low.y, high.x, high.y};
}

CutLine PageFrame::line(Point through, Point normal) const {
  const bool is_reversed = normal.x < 0 || (normal.x == 0 && normal.y < 0);
  const double length = std::hypot(normal.x, normal.y) * (is_reversed ? -1 : 1);
  const double a = rounded_to(line_unit_ / kPageCells, normal.x / length);
  const double b = rounded_to(line_unit_ / kPageCells, normal.y / length);
  return {a, b, rounded_to(line_unit_, -(a * through.x + b * through.y))};
}

CutPlane PageFrame::plane(const Plane& plane) const {
  return {rounded_to(kFine, plane.height_at(corner_)),
          rounded_to(rise_unit_, plane.dzdx * spacing_),
          rounded_to(rise_unit_, plane.dzdy * spacing_)};
}

CutLink Draft::piece(std::span<DraftSurface> column) {
  if (column.empty()) return kNoTerrain;
  column.back().flags |= CutSurface::kTop;
  return kPieceLink | surfaces_.add(column);
}

std::span<const DraftSurface> Draft::column(CutLink piece) const {
  if (piece >= kNoCell) return {};
  const DraftSurface* first = &surfaces_[piece & ~kPieceLink];
  const DraftSurface* last = first;
  while ((last->flags & CutSurface::kTop) == 0) ++last;
  return {first, last + 1};
}

std::span<const DraftSurface> Draft::column_at(Point p) const {
  if (!(p.x >= 0 && p.x < kPageCells && p.y >= 0 && p.y < kPageCells)) return {};
  return column_at(roots[static_cast<int>(p.y) * kPageCells + static_cast<int>(p.x)], p);
}

std::span<const DraftSurface> Draft::column_at(CutLink tree, Point p) const {
  while (!is_piece(tree))
    tree = line(node(tree)).distance_to(p) >= 0 ? node(tree).ahead : node(tree).behind;
  return column(tree);
}

CutLink Draft::split(const CutLine& line, CutLink behind, CutLink ahead) {
  return behind == ahead ? ahead : add_node(line, behind, ahead);
}

CutLink Draft::with_border_edge(const CutLine& line, CutLink tree) {
  return tree == kNoTerrain ? tree : add_node(line, tree, tree);
}

CutLink Draft::add_node(const CutLine& line, CutLink behind, CutLink ahead) {
  const CutLink link = nodes_.add({lines_.add(line), behind, ahead});
  if (link == sizes_.size()) {
    const Size a = size_of(behind), b = size_of(ahead);
    sizes_.push_back({1 + std::max(a.depth, b.depth), b.pieces + (behind == ahead ? 0 : a.pieces)});
  }
  return link;
}

}  // namespace underfoot
