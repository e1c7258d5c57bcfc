#include "compiler/derive/cell_vegetation.hpp"

namespace underfoot {
namespace {

/// Land cover may give a bare material some vegetation, as a town's asphalt has gardens. That must
/// not apply where the material is a source's own, such as a road's.
void leave_out_sources_own(const Source& source, const TerrainDescription& terrain,
                           std::span<const Point> centres, CoverSamples& cover) {
  std::vector<size_t> doubtful;
  std::vector<Point> points;
  for (size_t k = 0; k < centres.size(); ++k) {
    if (cover.densities[k] <= 0 || terrain.materials[cover.materials[k]].vegetation > 0) continue;
    doubtful.push_back(k);
    points.push_back(centres[k]);
  }
  if (points.empty()) return;
  Columns columns;
  source.sample(points, columns);
  for (size_t k = 0; k < doubtful.size(); ++k) {
    for (const Surface& surface : columns[k]) {
      const bool is_ground = (surface.flags & kOffGround) == 0;
      if (is_ground && surface.material != kNoMaterial) cover.densities[doubtful[k]] = -1;
    }
  }
}

}  // namespace

CoverSampler cover_sampler(const Source& source, const TerrainDescription& terrain) {
  if (!source.land_cover().has_vegetation()) return nullptr;
  return [&](PageKey page, int shift, const CellRect& groups, CoverSamples& out) {
    std::vector<Point> centres;
    centres.reserve(groups.area());
    for_each_in(groups, [&](int32_t i, int32_t j) {
      centres.push_back(terrain.lattice.post(page.level + shift, i + 0.5, j + 0.5));
    });
    out.materials.resize(centres.size());
    out.densities.resize(centres.size());
    source.land_cover().sample(centres, out.materials);
    source.land_cover().sample_vegetation(centres, out.densities);
    leave_out_sources_own(source, terrain, centres, out);
  };
}

}  // namespace underfoot
