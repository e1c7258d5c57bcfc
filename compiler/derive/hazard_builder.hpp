// Builds the leaves of a terrain's hazard tree. docs/layout.md describes the result.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/derive/cell_vegetation.hpp"
#include "compiler/layout/layout.hpp"
#include "format/database_writer.hpp"
#include "format/hazard_leaves.hpp"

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

/// Adds the tree and the network of decks, after the last page. `layered` are the pages that may
/// have a deck or a tunnel. Returns the bytes that it adds.
uint64_t write_hazards(const HazardPlan& plan, const TerrainDescription& terrain,
                       const CoverSampler& cover, std::span<const PageKey> layered,
                       DatabaseWriter& writer, Reporter& reporter);

}  // namespace underfoot
