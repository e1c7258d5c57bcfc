// Zones for meshes. Cut cells hold a mesh exactly at any spacing, so these only keep the faces in a
// page and in a cell few.
#pragma once

#include "compiler/plan/zoning.hpp"

namespace underfoot {

/// Some cells of one level.
struct LevelRect {
  int level;
  CellRect cells;
};

/// For each mesh that the layout gives no spacing, and for each network if it gives a tolerance.
/// They overlap, and the finer wins.
std::vector<LevelRect> mesh_zones(BuildInput input);

}  // namespace underfoot
