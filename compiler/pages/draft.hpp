// A page before it has sheets: every cell is a tree, and surfaces name their fields.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "compiler/pages/run_table.hpp"
#include "compiler/source/surface.hpp"
#include "format/page.hpp"

namespace underfoot {

/// Between the terrain's coordinates and a page's, which are in cells from its south-west corner.
/// Lines and planes are rounded to about a micrometre, so that they compress.
class PageFrame {
 public:
  PageFrame(const Lattice& lattice, PageKey key);

  double spacing() const { return spacing_; }
  Point in_cells(Point p) const {
    return {(p.x - corner_.x) / spacing_, (p.y - corner_.y) / spacing_};
  }
  Point in_metres(Point p) const {
    return {corner_.x + p.x * spacing_, corner_.y + p.y * spacing_};
  }
  Box in_metres(const Box& box) const;

  /// Through a point of the page. `normal` is not zero, and the line may face either way.
  CutLine line(Point through, Point normal) const;
  CutPlane plane(const Plane& plane) const;

 private:
  Point corner_;
  double spacing_, line_unit_, rise_unit_;
};

struct DraftSurface {
  const Field* field;
  CutPlane plane;
  float error;
  uint16_t cell, flags;  ///< As in a CutSurface.
};

class Draft {
 public:
  /// A place with no terrain, and a cell that no zone of the page's level has.
  static constexpr CutLink kNoTerrain = UINT32_MAX, kNoCell = UINT32_MAX - 1;

  /// Of a tree, counting a subtree each time that it is linked.
  struct Size {
    uint32_t depth = 0, pieces = 1;
  };

  Draft() { roots.fill(kNoCell); }

  /// `column` runs from the lowest up, and may be empty. This marks its top.
  CutLink piece(std::span<DraftSurface> column);

  /// Equal children need no node, and are returned themselves. Others must not be kNoTerrain.
  CutLink split(const CutLine& line, CutLink behind, CutLink ahead);

  /// A node that only records an edge along the border of the tree's cell.
  CutLink with_border_edge(const CutLine& line, CutLink tree);

  const CutNode& node(CutLink link) const { return nodes_[link]; }
  const CutLine& line(const CutNode& node) const { return lines_[node.line]; }
  Size size_of(CutLink link) const { return is_piece(link) ? Size{} : sizes_[link]; }
  std::span<const DraftSurface> column(CutLink piece) const;
  std::span<const DraftSurface> column_at(CutLink tree, Point p) const;
  /// Empty beyond the page's cells.
  std::span<const DraftSurface> column_at(Point p) const;

  std::array<CutLink, kCellsPerPage> roots;
  bool has_cut_pixels = false;  ///< Some piece has been divided along pixels of land cover.
  /// The cells that have more borders between such pixels than they may hold.
  std::vector<Point> cells_short_of_pixels;

 private:
  CutLink add_node(const CutLine& line, CutLink behind, CutLink ahead);

  RunTable<DraftSurface> surfaces_;
  RunTable<CutLine> lines_;
  RunTable<CutNode> nodes_;
  std::vector<Size> sizes_;
};

}  // namespace underfoot
