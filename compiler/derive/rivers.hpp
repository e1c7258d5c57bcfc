// Which leaves are river, and the river that each leaf drains to.
#pragma once

#include <cstdint>

#include "base/reporter.hpp"
#include "compiler/derive/flow.hpp"
#include "compiler/layout/layout.hpp"
#include "format/hazard_leaves.hpp"
#include "format/terrain.hpp"

namespace underfoot {

/// Marks the leaves of the layout's [[river]] files. Throws Error.
void mark_mapped_rivers(const Layout& layout, const TerrainDescription& plan, const LeafGrid& grid,
                        Relief& relief, Reporter& reporter);

/// Marks the leaves through which at least `catchment` sloping leaves drain.
void mark_drained_rivers(Relief& relief, uint32_t catchment);

/// Drops the marks that have no ground, and joins rivers that meet only at a corner. Says whether
/// any river is left.
bool settle_rivers(Relief& relief);

/// The river, lake or valley floor that each leaf drains to.
Flow::Ends find_river_ends(Relief& relief);

}  // namespace underfoot
