// What a compiled terrain has at a point, along a line and in a zone, as the page shows it.
#pragma once

#include "base/json/json.hpp"
#include "compiler/readback/open_terrain.hpp"
#include "compiler/source/source.hpp"

namespace underfoot::tool {

/// The terrain's lattice, heights and sizes.
Json describe_terrain(const OpenTerrain& terrain);

/// Every surface at `p`, lowest first, each with the height of its own in the source; the source's
/// other levels; and the zone there, with its four adjacency lists. `source` may be null. Throws
/// Error if the page is damaged.
Json probe(const OpenTerrain& terrain, const Source* source, Point p);

/// The heights of every surface of the terrain and of the source, and of the water: at `samples`
/// evenly spaced points, at least 2, and on both sides of every edge, unless there are thousands.
/// The ends differ. `source` may be null. Throws Error if a page is damaged.
Json profile(const OpenTerrain& terrain, const Source* source, Point from, Point to, int samples);

}  // namespace underfoot::tool
