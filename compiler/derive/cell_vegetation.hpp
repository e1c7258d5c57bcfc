// The vegetation density of the cells of a page.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "compiler/source/source.hpp"
#include "format/terrain.hpp"

namespace underfoot {

/// What the land cover says at the centres of a rectangle of groups of cells, row by row.
struct CoverSamples {
  std::vector<uint16_t> materials;
  std::vector<float> densities;  ///< Negative where the material decides.
};

/// Samples `groups`, which lie in one page and have 2^shift x 2^shift of its cells each. It is
/// thread-safe, and all that the hazard tree needs of the sources. Null if no legend has densities.
using CoverSampler =
    std::function<void(PageKey page, int shift, const CellRect& groups, CoverSamples& out)>;

/// Both must outlive the result.
CoverSampler cover_sampler(const Source& source, const TerrainDescription& terrain);

/// The shift that gives a leaf 4 x 4 groups, as far as a page's cells allow.
inline int cover_shift(int leaf_level, PageKey page) {
  return std::clamp(leaf_level - page.level - 2, 0, kPageShift);
}

/// A cell has the density that the land cover gives, if that is where its material came from.
/// Otherwise it has its material's. Used by one thread at a time.
class CellVegetation {
 public:
  CellVegetation(const CoverSampler& sampler, const TerrainDescription& terrain)
      : sampler_(sampler), terrain_(terrain) {}

  /// Samples the land cover for `cells` of a page, once for each 2^shift x 2^shift of them.
  void prepare(PageKey page, const CellRect& cells, int shift) {
    shift_ = shift;
    groups_ = cells.coarsened(shift);
    if (sampler_) sampler_(page, shift, groups_, cover_);
  }

  float density(int32_t i, int32_t j, uint16_t material) const {
    if (sampler_) {
      const size_t k = size_t((j >> shift_) - groups_.y0) * (groups_.x1 - groups_.x0) +
                       ((i >> shift_) - groups_.x0);
      if (cover_.materials[k] == material && cover_.densities[k] >= 0) return cover_.densities[k];
    }
    return terrain_.materials[material].vegetation;
  }

 private:
  const CoverSampler& sampler_;
  const TerrainDescription& terrain_;
  int shift_ = 0;
  CellRect groups_;
  CoverSamples cover_;
};

}  // namespace underfoot
