// The material of the outdoor ground in each leaf, which the hazard tree does not hold.
#pragma once

#include <array>

#include "format/database.hpp"
#include "format/hazard_leaves.hpp"
#include "format/surface_reader.hpp"

namespace underfoot {

/// For a leaf with several materials, or with ground in only a part of it.
inline constexpr uint16_t kMixedMaterials = UINT16_MAX;

/// Row by row from the south-west. The value for a leaf with no ground means nothing.
using LeafMaterials = std::array<uint16_t, kLeavesPerTile>;

/// Throws Error if a page is damaged.
LeafMaterials read_leaf_materials(const Database& database, const LeafGrid& grid, uint32_t tile,
                                  SurfaceReader& surfaces);

}  // namespace underfoot
