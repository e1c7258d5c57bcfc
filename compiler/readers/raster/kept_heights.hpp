// A raster's voids can be judged and filled only by reading all of it. What that finds is kept, so
// that a shard reads only the blocks that it uses and still gets the same heights.
#pragma once

#include <memory>
#include <vector>

#include "compiler/readers/findings.hpp"
#include "compiler/readers/raster/height_grid.hpp"

namespace underfoot {

/// `grid` is filled. `markers` are the values that were taken as voids only after a first reading.
void keep_heights(const HeightGrid& grid, const std::vector<double>& markers, Findings& findings);

/// The grid that was kept, without its ranges. `files` are seekable, and have every rule for their
/// values but the markers. A block is read when it is first used, and throws Error then if it is
/// not what it was.
HeightGrid recall_heights(std::vector<RasterFile> files, const std::string& name,
                          const std::shared_ptr<Findings>& findings);

}  // namespace underfoot
