// Samples a source at the cells and posts of one level.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/pages/continuity.hpp"
#include "compiler/pages/grid.hpp"
#include "compiler/pages/surroundings.hpp"
#include "compiler/source/build_input.hpp"

namespace underfoot {

/// The column of a cell or a post: `count` surfaces of its SampleGrid, from `first`.
struct SampledColumn {
  Point at;
  const Source* source = nullptr;  ///< What was sampled.
  uint32_t first = 0;
  uint8_t count = 0;
  Shown shown = Shown::none;  ///< Of a cell.
};

struct SampleGrid {
  Grid<SampledColumn> grid;
  std::vector<Surface> surfaces;

  SurfacePoint spot(const SampledColumn& sampled, int layer) const {
    return {sampled.at, surfaces[sampled.first + layer]};
  }
};

/// Each column is a function of its cell or post alone.
struct CellSamples {
  SampleGrid cells, posts;
};

/// Samples `cells` and their corners. Throws Error where there are more than kMaxSheets surfaces.
CellSamples sample_cells(BuildInput input, const Surroundings& around, const Mask& cells);

/// Where the posts of a mask lie, in the order of for_each_in(). An `offset` of 0.5 gives
/// the centres of cells.
std::vector<Point> places_of(const Lattice& lattice, int level, const Mask& posts,
                             double offset = 0);

}  // namespace underfoot
