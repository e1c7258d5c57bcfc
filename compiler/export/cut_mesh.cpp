#include "compiler/export/cut_mesh.hpp"

#include <cmath>

#include "compiler/geo/grid.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/pages/draft.hpp"
#include "compiler/pages/surroundings.hpp"
#include "compiler/readback/stored_faces.hpp"
#include "format/pieces.hpp"

namespace underfoot {
namespace {

class CutMesher {
 public:
  CutMesher(const Database& database, const Box& box, SurfaceMesh& mesh)
      : database_(database), box_(box), mesh_(mesh) {}

  /// Polygons share a vertex only where they face the same way, so that edges stay sharp.
  void add_polygon(const std::vector<Vec3>& corners, uint16_t material) {
    for (size_t k = 2; k < corners.size(); ++k) {
      const Vec3 front = cross(corners[k - 1] - corners[0], corners[k] - corners[0]);
      const double length = std::sqrt(dot(front, front));
      if (length == 0) continue;
      const auto rounded = [&](double part) {
        return std::round(part / length * 4096) / 4096 + 0.0;
      };
      const Vec3 normal{rounded(front.x), rounded(front.y), rounded(front.z)};
      mesh_.triangles[material].push_back(
          {vertex(corners[0], normal), vertex(corners[k - 1], normal), vertex(corners[k], normal)});
    }
  }

  void add_pieces(const Page& page) {
    const TerrainDescription& terrain = database_.terrain();
    const PageFrame frame(terrain.lattice, page.key);
    const Point low = frame.in_cells({box_.xmin, box_.ymin}),
                high = frame.in_cells({box_.xmax, box_.ymax});
    const Surroundings around(terrain, database_.zone_index(), page.key.level, page.key.cells());
    for (const Box& part : around.own_parts(page.key.cells())) {
      for_each_in(CellRect{0, 0, kPageCells, kPageCells}, [&](int i, int j) {
        const CutCell* cut = page.cut_cell(i, j);
        const Box shown =
            overlap_of(overlap_of(part, {low.x, low.y, high.x, high.y}), box_of_cell(i, j));
        if (cut == nullptr || shown.width() <= 0 || shown.height() <= 0) return;
        for_each_piece(
            page.cuts, cut->root, outline_of(shown),
            [&](const Outline& piece, std::span<const CutSurface> column) {
              for (const CutSurface& surface : column) {
                if ((surface.cell & cell::kOutside) != 0 ||
                    (surface.flags & CutSurface::kOnFace) != 0)
                  continue;
                std::vector<Vec3> corners;
                for (const Point p : piece) {
                  corners.push_back({frame.in_metres(p).x, frame.in_metres(p).y,
                                     height_of(page, terrain.surface, surface, i, j, p)});
                }
                add_polygon(corners, surface.cell & cell::kMaterialMask);
              }
            });
      });
    }
  }

 private:
  uint32_t vertex(const Vec3& at, const Vec3& normal) {
    const uint32_t id = first_ + known_.add(std::array{at, normal});
    if (id == mesh_.vertices.size()) {
      const double length = std::sqrt(dot(normal, normal));
      mesh_.vertices.push_back(
          {at.x,
           at.y,
           at.z,
           {float(normal.x / length), float(normal.y / length), float(normal.z / length)}});
    }
    return id;
  }

  const Database& database_;
  Box box_;
  SurfaceMesh& mesh_;
  uint32_t first_ = mesh_.vertices.size();
  RunTable<std::array<Vec3, 2>> known_;
};

}  // namespace

void add_cut_cells(const Database& database, const Box& box, SurfaceMesh& mesh) {
  CutMesher mesher(database, box, mesh);
  for_each_stored_face(database, box, kMinLevel,
                       [&](const std::vector<Vec3>& corners, const CutFace& face) {
                         mesher.add_polygon(corners, face.material);
                       });
  for_each_cut_page(database, box, kMinLevel, [&](const Page& page) { mesher.add_pieces(page); });
}

}  // namespace underfoot
