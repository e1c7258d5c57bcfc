// Sorts the facets of a page into sheets, which have one height at each post.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/pages/node_graph.hpp"
#include "format/page.hpp"

namespace underfoot {

/// A facet of a graph, as a cell of the page.
struct PageFacet {
  uint32_t facet = 0;
  uint8_t i = 0, j = 0;
  uint16_t cell = 0;  ///< Its material and flags.
};

/// Packs facets into few sheets, each of which holds whole stretches of surface. Those of one cell
/// must be consecutive. Returns one sheet at least, and stops once there are more than kMaxSheets.
std::vector<Sheet> pack_sheets(const NodeGraph& graph, std::span<const PageFacet> facets);

}  // namespace underfoot
