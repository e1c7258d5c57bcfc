// Seams between rasters that are separate sources. Each surface ends at its outer pixel centres, so
// two rasters that abut would leave a strip with no ground between them.
#pragma once

#include <memory>
#include <set>
#include <vector>

#include "compiler/readers/raster/joined_rasters.hpp"

namespace underfoot {

/// Remembers the rasters of a scene, in the layout's order.
class RasterSeams {
 public:
  /// `raster` is placed. Returns it together with the ground that joins it to each earlier raster
  /// that it abuts, or misses by a pixel. A later call may change its field. Throws Error.
  SourcePtr joined(SourcePtr raster);

  /// A piece of the rim of a raster, or of the open end of a seam.
  struct Edge {
    BreakLine line;
    const Field* field;  ///< The ground on its left.
    double pixel;        ///< The width of a pixel across it.
    size_t raster;       ///< The place of its raster in the order.
  };

 private:
  struct Known {
    SourcePtr raster, with_seams;
    std::vector<Edge> rim, seam_ends;  ///< The rim is found only once another raster is near.
    size_t group;  ///< The place of the last raster that it is joined to, through any others.
    std::shared_ptr<JoinableRaster> shown;
  };

  const std::vector<Edge>& rim_of(size_t index);
  /// Gives the last raster its seams, and returns the groups that they lead to.
  std::set<size_t> add_seams();

  std::vector<Known> known_;
};

}  // namespace underfoot
