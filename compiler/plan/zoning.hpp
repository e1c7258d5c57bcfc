// Zoning: from the rectangles that were asked for to the zones of a database.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/source/build_input.hpp"
#include "format/terrain.hpp"

namespace underfoot {

/// A rectangle that should have a given spacing, before overlaps are cut away.
struct ZoneRequest {
  std::string name;
  Box box;  ///< Snapped outward to its level when it is tiled.
  int level = 0;
};

/// A plan with more pages than this is refused.
inline constexpr uint64_t kMaxPages = uint64_t{1} << 24;

/// The name of the zones that fill the gaps between sources.
inline constexpr std::string_view kGapZoneName = "(no data)";

/// A zone blends into a coarser neighbour over this many of its own cells.
inline constexpr int kFeatherCells = 4;

/// A request is grown by this many of its cells, so that the blend lies outside it.
constexpr int margin_cells(SurfaceKind surface) {
  return kFeatherCells + 2 * apron_of(surface);
}

/// One request for each detail of each source that has a resolution of its own.
std::vector<ZoneRequest> source_zones(BuildInput input);

/// Cuts the layout's zones and the `automatic` ones to a tiling of the source's bounds, with
/// adjacency. The finer wins, but a layout's zone always wins over an automatic one. Requests of
/// one name and level merge, so share names where possible. Samples nothing, and leaves the CRS
/// and the materials to the caller.
/// Throws Error if the result would pass a limit of the format, or kMaxPages.
TerrainDescription plan_terrain(BuildInput input, const std::vector<ZoneRequest>& automatic);

/// Warns of each zone of the layout that lies over no source.
void warn_of_idle_zones(BuildInput input, Reporter& reporter);

}  // namespace underfoot
