#include "compiler/derive/cell_vegetation.hpp"

namespace underfoot {

void CellVegetation::prepare(int level, const CellRect& cells, int shift) {
  if (!has_legend_) return;
  shift_ = shift;
  groups_ = cells.coarsened(shift);
  points_.clear();
  for (int32_t j = groups_.y0; j < groups_.y1; ++j) {
    for (int32_t i = groups_.x0; i < groups_.x1; ++i) {
      points_.push_back(terrain_.lattice.post(level + shift, i + 0.5, j + 0.5));
    }
  }
  materials_.resize(points_.size());
  densities_.resize(points_.size());
  source_.land_cover().sample(points_, materials_);
  source_.land_cover().sample_vegetation(points_, densities_);
  leave_out_sources_own();
}

/// Land cover may give a bare material some vegetation, as a town's asphalt has gardens. That must
/// not apply where the material is a source's own, such as a road's.
void CellVegetation::leave_out_sources_own() {
  std::vector<size_t> doubtful;
  std::vector<Point> points;
  for (size_t k = 0; k < points_.size(); ++k) {
    if (densities_[k] <= 0 || terrain_.materials[materials_[k]].vegetation > 0) continue;
    doubtful.push_back(k);
    points.push_back(points_[k]);
  }
  if (points.empty()) return;
  Columns columns;
  source_.sample(points, columns);
  for (size_t k = 0; k < doubtful.size(); ++k) {
    for (const Surface& surface : columns[k]) {
      const bool is_ground = (surface.flags & (cell::kDeck | cell::kUnderground)) == 0;
      if (is_ground && surface.material != kNoMaterial) densities_[doubtful[k]] = -1;
    }
  }
}

}  // namespace underfoot
