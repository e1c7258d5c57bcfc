// Which surfaces of neighbouring cells and posts are one and the same.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/pages/cell_samples.hpp"

namespace underfoot {

/// A set of the layers of one column: bit 0 is the lowest.
using LayerSet = uint16_t;
static_assert(kMaxSheets <= 16);

/// What one surface of a cell continues into. Corner 0 is south-west, 1 south-east, 2 north-west.
struct Links {
  LayerSet east = 0, north = 0;
  std::array<LayerSet, 4> corners{};
};

struct LinkedCells {
  std::vector<Links> links;  ///< By place in CellSamples::cells.surfaces.
  /// Cells with terrain whose every layer continues into that layer, and no other, all around, and
  /// whose corners are samples of the whole source.
  Mask regular;
};

/// Links each of the sampled `cells` to its corners, and to its neighbours among them.
LinkedCells link_cells(const CellSamples& samples, const Mask& cells, double bridged);

}  // namespace underfoot
