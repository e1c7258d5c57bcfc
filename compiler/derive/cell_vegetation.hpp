// The vegetation density of the cells of a page.
#pragma once

#include <vector>

#include "compiler/source/source.hpp"
#include "format/terrain.hpp"

namespace underfoot {

/// A cell has the density that the land cover gives, if that is where its material came from.
/// Otherwise it has its material's. Used by one thread at a time.
class CellVegetation {
 public:
  CellVegetation(const Source& source, const TerrainDescription& terrain)
      : source_(source), terrain_(terrain), has_legend_(source.land_cover().has_vegetation()) {}

  /// Samples the land cover for `cells` of `level`, once for each 2^shift x 2^shift of them.
  void prepare(int level, const CellRect& cells, int shift);

  float density(int32_t i, int32_t j, uint16_t material) const {
    if (has_legend_) {
      const size_t k = size_t((j >> shift_) - groups_.y0) * (groups_.x1 - groups_.x0) +
                       ((i >> shift_) - groups_.x0);
      if (materials_[k] == material && densities_[k] >= 0) return densities_[k];
    }
    return terrain_.materials[material].vegetation;
  }

 private:
  void leave_out_sources_own();

  const Source& source_;
  const TerrainDescription& terrain_;
  bool has_legend_;
  int shift_ = 0;
  CellRect groups_;
  std::vector<Point> points_;
  std::vector<uint16_t> materials_;
  std::vector<float> densities_;
};

}  // namespace underfoot
