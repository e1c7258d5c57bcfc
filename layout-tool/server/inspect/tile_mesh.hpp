// The surfaces of a tile of the 3D view as triangles, which follow the edges in cut cells.
#pragma once

#include "compiler/export/surface_mesh.hpp"
#include "layout-tool/server/inspect/cut_cells.hpp"

namespace underfoot::tool {

struct TileMesh {
  struct Face {
    SurfaceMesh::Triangle corners;
    uint16_t material;
    Point middle;   ///< Of its cell or piece.
    bool is_piece;  ///< Its sides are exact. A cell's may lie half a cell from the edge.
  };

  std::vector<SurfaceMesh::Vertex> vertices;
  std::vector<Face> faces;
};

/// Meshes `box` with cells of `level`, and splits them into the pieces of cut cells whose level is
/// `finest` or coarser. Heights are a query's, so they have craters and berms. Throws Error if a
/// page is damaged.
TileMesh build_tile_mesh(const OpenTerrain& terrain, CutCells& cuts, const Box& box, int level,
                         int finest);

}  // namespace underfoot::tool
