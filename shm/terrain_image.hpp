// Lays a database out in a terrain segment, as a plan has sized it.
#pragma once

#include "format/database.hpp"
#include "shm/segment_plan.hpp"

namespace underfoot {

/// Writes everything constant into zeroed memory of the planned size. The segment is not complete
/// until mark_complete().
TerrainView write_terrain_image(const Database& database, const SegmentPlan& plan, void* segment);

inline void mark_complete(const TerrainView& view) {
  view.header->identity.magic.release(kSegmentMagic);
}

}  // namespace underfoot
