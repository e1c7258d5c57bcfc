// Builds the leaves of a terrain's hazard tree. docs/reference/layout.md describes the result.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/derive/cell_vegetation.hpp"
#include "compiler/layout/layout.hpp"
#include "format/database_writer.hpp"
#include "format/hazard_leaves.hpp"
#include "format/surface_reader.hpp"

namespace underfoot {

/// All that the tree takes from the layout and its files of rivers.
struct HazardPlan {
  enum class Rivers : uint8_t { none, drained, mapped };

  LeafGrid grid;
  Rivers rivers = Rivers::none;
  std::optional<double> catchment_km2;  ///< Of drained rivers.
  std::vector<uint32_t> mapped;         ///< Their leaves, as row * columns + column, ascending.
};

/// Reads the layout's rivers, so that a bad file is refused before any page is built. Throws Error.
HazardPlan plan_hazards(const Layout& layout, const TerrainDescription& terrain,
                        Reporter& reporter);

/// What the file stores of some tiles of leaves besides their rivers, by tile.
using MeasuredTiles = std::map<uint32_t, std::vector<uint8_t>>;

/// Measures ahead of write_hazards() the tiles that take long, and that need no pages but `keys`,
/// which ascend. `read_page` is thread-safe.
MeasuredTiles measure_tiles_within(const LeafGrid& grid, const TerrainDescription& terrain,
                                   const CoverSampler& cover, std::span<const PageKey> keys,
                                   const SurfaceReader::PageSource& read_page, Reporter& reporter);

/// Adds the tree and the network of decks, after the last page. `layered` are the pages that may
/// have a deck or a tunnel. Returns the bytes that it adds.
uint64_t write_hazards(const HazardPlan& plan, const TerrainDescription& terrain,
                       const CoverSampler& cover, std::span<const PageKey> layered,
                       MeasuredTiles measured, DatabaseWriter& writer, Reporter& reporter);

}  // namespace underfoot
