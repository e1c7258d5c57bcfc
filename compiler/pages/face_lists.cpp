#include "compiler/pages/face_lists.hpp"

#include <algorithm>

#include "compiler/geo/hull.hpp"
#include "compiler/pages/limits.hpp"
#include "compiler/pages/piece_probe.hpp"
#include "format/provenance.hpp"

namespace underfoot {
namespace {

void keep_largest(FaceLists::OfCell& cell, std::span<const MeshFace> faces, size_t most) {
  const auto size = [&](uint32_t id) {
    const auto& [a, b, c] = faces[id].corners;
    const Vec3 normal = cross(b - a, c - a);
    return dot(normal, normal);
  };
  std::ranges::stable_sort(cell.faces, std::greater{}, size);
  Interval heights;
  for (const uint32_t id : cell.faces) {
    for (const Vec3& corner : faces[id].corners) heights.widen(corner.z);
  }
  cell.error = static_cast<float>(heights.high - heights.low + kLeastTolerance);
  cell.faces.resize(most);
  std::ranges::sort(cell.faces);
}

}  // namespace

FaceLists list_faces(BuildInput input, const PageFrame& frame, std::span<const ZonePart> parts,
                     size_t most) {
  FaceLists lists;
  RunTable<std::array<Vec3, 3>> known;
  const CellGrid grid({0, 0, kPageCells, kPageCells}, 1);
  const double margin = kLeastCut / frame.spacing();
  for (const ZonePart& part : parts) {
    const Box reach = part.cells.grown(margin), inner = part.cells.grown(-1e-9);
    for (const MeshFace& face : part.faces) {
      Hull hull{{}, 3};
      for (size_t k = 0; k < 3; ++k) hull.corners[k] = frame.in_cells(face.corners[k].plan());
      if (!face.is_stored() || !hull.box().touches(reach)) continue;
      const uint32_t id = known.add(face.corners);
      if (id == lists.faces.size()) lists.faces.push_back(face);
      // Of two faces with the same corners, the later shows.
      lists.faces[id].material = face.material;
      lists.cells.resize(kCellsPerPage);
      grid.for_each_run(hull, margin, [&](int32_t row, int32_t first, int32_t last) {
        if (row < grid.row_of(inner.ymin) || row > grid.row_of(inner.ymax)) return;
        for (int32_t i = std::max(first, grid.column_of(inner.xmin));
             i <= std::min(last, grid.column_of(inner.xmax)); ++i) {
          lists.cells[row * kPageCells + i].faces.push_back(id);
        }
      });
    }
  }
  for (MeshFace& face : lists.faces) {
    for (const Vec3& corner : face.corners) check_height(input, corner.plan(), corner.z);
    const Point middle =
        along(along(face.corners[0], face.corners[1], 0.5), face.corners[2], 1.0 / 3).plan();
    if (face.material == kNoMaterial)
      input.source.land_cover().sample({&middle, 1}, {&face.material, 1});
  }
  for (FaceLists::OfCell& cell : lists.cells) {
    std::ranges::sort(cell.faces);
    cell.faces.erase(std::unique(cell.faces.begin(), cell.faces.end()), cell.faces.end());
    if (cell.faces.size() > most) keep_largest(cell, lists.faces, most);
  }
  return lists;
}

}  // namespace underfoot
