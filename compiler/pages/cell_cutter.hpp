// Gives each cell of a page its tree, from the source's break lines.
#pragma once

#include "compiler/pages/draft.hpp"
#include "compiler/pages/held_heights.hpp"
#include "compiler/source/build_input.hpp"

namespace underfoot {

/// What one zone has of a page.
struct ZonePart {
  Box cells;  ///< A finer zone may cut through a cell, so these need not be whole numbers.
  std::vector<BreakLine> lines{};
  std::vector<MeshFace> faces{};

  /// The cells that it overlaps.
  CellRect whole_cells() const {
    const auto down = [](double edge) { return static_cast<int32_t>(std::floor(edge)); };
    return {down(cells.xmin), down(cells.ymin), -down(-cells.xmax), -down(-cells.ymax)};
  }
};

/// A tree is cut off at `most_depth`, and its pieces there are not exact. The nodes that join the
/// parts of a cell and mark its borders come on top of that. Pixels of land cover divide a tree
/// only down to `pixel_depth`. Throws Error if the source cannot be read, or its heights or
/// surfaces pass the format's limits.
Draft cut_cells(BuildInput input, const PageFrame& frame, HeldHeights& stored,
                std::span<const ZonePart> parts, int most_depth, int pixel_depth);

}  // namespace underfoot
