// The checks that need nothing but the database. None shares code with what wrote it.
#pragma once

#include "base/reporter.hpp"
#include "compiler/readback/open_terrain.hpp"
#include "compiler/source/source.hpp"
#include "compiler/verify/check.hpp"

namespace underfoot {

struct PageChecks {
  Check checksums;  ///< Each page is whole and well formed.
  Check coverage;   ///< Each cell of each zone is in a sheet, and no page is left over.
  Check summaries;  ///< Each summary lies within its own error bounds of its page.
};
PageChecks check_pages(const Database& database, Reporter& reporter);

/// Each part that a reader may skip, known or not, passes its checksum.
Check check_optional_parts(const Database& database);
/// The hazard tree is well formed, and each leaf spans the ground of the pages.
Check check_hazards(const Database& database, Reporter& reporter);

/// Compares each zone's four lists with a search of all zones.
Check check_adjacency(const TerrainDescription& terrain);

/// The most that a surface may jump at a seam or a page border.
inline constexpr double kSeamTolerance = 1e-4;

struct SeamCheck {
  Check borders;
  double largest_gap = 0;    ///< Apart from sheer steps.
  uint64_t sheer_steps = 0;  ///< Sides of cells where a kerb or a wall lies on the border.
};

/// Queries every layer on both sides of every seam and page border. A jump is a sheer step only if
/// the page on one side has an edge there.
SeamCheck check_seams(const OpenTerrain& terrain, Reporter& reporter);

}  // namespace underfoot
