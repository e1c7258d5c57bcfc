// The cut cells of a page: those that posts alone cannot describe.
//
// A cut cell holds a binary tree of lines (a BSP tree). Each leaf is a convex *piece* of the cell,
// with its own column of surfaces. The cell also lists the mesh faces that pass over it, for rays.
// Lines and planes are given for the whole page, so cells along one edge share their trees.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "base/geometry.hpp"

namespace underfoot {

/// These bound the work of a query, and of a ray in one cell.
inline constexpr int kMaxCutDepth = 40;
inline constexpr uint32_t kMaxCellPieces = 4096, kMaxCellFaces = 4096;
/// The most that Cuts::bytes() may be.
inline constexpr uint32_t kMaxCutBytes = 6 << 20;

/// x and y are in cells from the page's south-west corner, and (a, b) is a unit vector.
struct CutLine {
  double a, b, c;

  /// A point is ahead of the line if this is not negative.
  double distance_to(Point p) const { return a * p.x + b * p.y + c; }
};

/// In metres: the height at the page's corner, and the rise across one cell.
struct CutPlane {
  double z, rise_x, rise_y;

  double height_at(Point p) const { return z + rise_x * p.x + rise_y * p.y; }
};

/// Names a node, or with kPieceLink the first surface of a piece's column.
using CutLink = uint32_t;
inline constexpr CutLink kPieceLink = 1U << 31;

constexpr bool is_piece(CutLink link) {
  return (link & kPieceLink) != 0;
}

/// Its children come before it in Cuts::nodes. If they are equal, the node only records that an
/// edge runs along the cell's border.
struct CutNode {
  uint32_t line;
  CutLink behind, ahead;
};

/// One surface of a piece. Its height is its plane's, plus its sheet's if it has one.
struct CutSurface {
  static constexpr uint8_t kNoSheet = 0xFF;
  static constexpr uint8_t kTop = 1;     ///< It ends its column, which runs from the lowest up.
  static constexpr uint8_t kOnFace = 2;  ///< It is one of the cell's faces too.

  uint32_t plane;
  float error;    ///< In metres. Not 0 where a limit kept the piece from being exact.
  uint16_t cell;  ///< Its material and flags, as in a sheet.
  uint8_t sheet, flags;
};

/// A triangle of a mesh, whether or not a vehicle can stand on it.
struct CutFace {
  static constexpr uint16_t kSteep = 1;

  std::array<uint32_t, 3> vertices;  ///< Counter-clockwise, seen from its front.
  uint16_t material, flags;
};

struct CutCell {
  CutLink root;
  uint32_t first_face, faces;  ///< A range of Cuts::face_lists.
  float face_error;            ///< Not 0 if faces had to be left out: their heights span this.
};

struct Cuts {
  /// For each cell of the page, its place in `cells` plus 1, or 0 if it is not cut. Empty in a page
  /// that has no cut cell.
  std::vector<uint16_t> cell_numbers;
  std::vector<CutCell> cells;
  std::vector<CutNode> nodes;
  std::vector<CutLine> lines;
  std::vector<CutSurface> surfaces;
  std::vector<CutPlane> planes;
  std::vector<uint32_t> face_lists;
  std::vector<CutFace> faces;
  std::vector<Vec3> vertices;  ///< In metres. x and y are from the lattice's origin.

  static constexpr size_t kArrays = 9;

  /// Calls visit(array) for each of the arrays, in the order above.
  template <class Self, class Visit>
  static void for_each_array(Self& self, Visit&& visit) {
    std::apply([&](auto&... arrays) { (visit(arrays), ...); },
               std::tie(self.cell_numbers, self.cells, self.nodes, self.lines, self.surfaces,
                        self.planes, self.face_lists, self.faces, self.vertices));
  }

  bool empty() const { return cell_numbers.empty(); }

  /// Of all the arrays in memory.
  size_t bytes() const {
    size_t sum = 0;
    for_each_array(*this, [&](const auto& array) { sum += std::span(array).size_bytes(); });
    return sum;
  }

  std::span<const CutSurface> column(CutLink piece) const {
    const CutSurface* first = &surfaces[piece & ~kPieceLink];
    const CutSurface* last = first;
    while ((last->flags & CutSurface::kTop) == 0) ++last;
    return {first, last + 1};
  }

  CutLink piece_at(CutLink root, Point p) const {
    while (!is_piece(root)) {
      const CutNode& node = nodes[root];
      root = lines[node.line].distance_to(p) >= 0 ? node.ahead : node.behind;
    }
    return root;
  }

  std::span<const uint32_t> faces_of(const CutCell& cell) const {
    return std::span(face_lists).subspan(cell.first_face, cell.faces);
  }
};

}  // namespace underfoot
