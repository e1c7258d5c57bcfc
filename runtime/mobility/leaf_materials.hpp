// The material of the outdoor ground in each leaf, which the hazard tree does not hold.
#pragma once

#include <array>

#include "format/leaf_pages.hpp"

namespace underfoot {

/// For a leaf with several materials, or with ground in only a part of it.
inline constexpr uint16_t kMixedMaterials = UINT16_MAX;

/// Row by row from the south-west. The value for a leaf with no ground means nothing.
using LeafMaterials = std::array<uint16_t, kLeavesPerTile>;

/// Throws Error if a page is damaged.
LeafMaterials read_leaf_materials(const LeafPages& pages, uint32_t tile, SurfaceReader& surfaces);

}  // namespace underfoot
