// Samples a scene at the cells and posts of one level.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/pages/continuity.hpp"
#include "compiler/pages/grid.hpp"
#include "compiler/pages/surroundings.hpp"
#include "compiler/scene.hpp"

namespace underfoot {

/// The column of a cell or a post: `count` surfaces of its Sites, from `first`.
struct Site {
  Point at;
  const Source* source = nullptr;  ///< What was sampled.
  uint32_t first = 0;
  uint8_t count = 0;
  Shown shown = Shown::none;  ///< Of a cell.
};

struct Sites {
  Grid<Site> grid;
  std::vector<Surface> surfaces;

  Spot spot(const Site& site, int layer) const { return {site.at, surfaces[site.first + layer]}; }
};

/// Each site is a function of its cell or post alone.
struct Survey {
  Sites cells, posts;
};

/// Samples `cells` and their corners. Throws Error where there are more than kMaxSheets surfaces.
Survey survey(const Scene& scene, const Surroundings& around, const Mask& cells);

/// Where the posts of a mask lie, in the order of for_each_in(). An `offset` of 0.5 gives
/// the centres of cells.
std::vector<Point> places_of(const Lattice& lattice, int level, const Mask& posts,
                             double offset = 0);

}  // namespace underfoot
