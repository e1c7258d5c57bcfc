// Builds the network by which routes cross decks and tunnels, from the compiled pages.
#pragma once

#include <span>

#include "base/reporter.hpp"
#include "format/deck_network.hpp"
#include "format/surface_reader.hpp"

namespace underfoot {

/// `layered` are the pages with more than one sheet, and `read_page` is thread-safe. The network is
/// empty if no page has a deck or a tunnel, or, with a warning, if it would pass kMaxDeckNodes.
DeckNetwork build_deck_network(const TerrainDescription& terrain, const LeafGrid& grid,
                               std::span<const PageKey> layered,
                               const SurfaceReader::PageSource& read_page, Reporter& reporter);

}  // namespace underfoot
