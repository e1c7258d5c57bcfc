// A mesh's own triangles over a small area, and where a vertical line meets them. It repairs
// nothing, and shares no code with the mesh reader's search.
#pragma once

#include <vector>

#include "compiler/geo/grid.hpp"
#include "compiler/source/source.hpp"

namespace underfoot {

class TriangleSet {
 public:
  struct Crossing {
    double z, slope;
    bool looks_up;
    const MeshFace* face;
  };

  /// Answers for the points of `box`. A face that the reader took for paint keeps that mark only if
  /// its middle floats just over a floor, and no steep face hangs from its edges.
  TriangleSet(const Source& mesh, const Box& box);

  std::span<const MeshFace> faces() const { return faces_; }

  /// In the order of the file.
  void find_crossings(Point p, std::vector<Crossing>& out) const;

  bool has_edge_within(Point p, double distance) const;

 private:
  CellRect bins_over(const Box& box) const;

  Box box_;
  std::vector<MeshFace> faces_;
  Grid<std::vector<uint32_t>> bins_;
};

}  // namespace underfoot
