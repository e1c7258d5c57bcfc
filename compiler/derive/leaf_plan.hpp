// What a hazard tree will be, before any page is built.
#pragma once

#include "base/reporter.hpp"
#include "compiler/layout/layout.hpp"
#include "format/hazard_leaves.hpp"
#include "format/surface_reader.hpp"

namespace underfoot {

/// Warns if the layout's spacing cannot be had.
LeafGrid choose_grid(const Layout& layout, const TerrainDescription& plan, Reporter& reporter);

/// About what the tree adds to the file, from a sample of its tiles. `build_page` is thread-safe.
double forecast_hazard_bytes(const Source& source, const Layout& layout,
                             const TerrainDescription& plan,
                             const SurfaceReader::PageSource& build_page, double mean_page_bytes);

}  // namespace underfoot
