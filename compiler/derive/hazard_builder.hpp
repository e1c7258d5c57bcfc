// Builds the leaves of a terrain's hazard tree. docs/layout.md describes the result.
#pragma once

#include <cstdint>

#include "base/reporter.hpp"
#include "compiler/derive/rivers.hpp"
#include "compiler/layout/layout.hpp"
#include "format/database_writer.hpp"
#include "format/hazard_leaves.hpp"

namespace underfoot {

class HazardBuilder {
 public:
  /// Reads the layout's rivers, so that a bad file is refused before any page is built. All four
  /// must outlive the builder. Throws Error.
  HazardBuilder(const Source& source, const Layout& layout, const TerrainDescription& plan,
                Reporter& reporter);

  const LeafGrid& grid() const { return grid_; }

  /// Call it once, after the last page. Returns the bytes that it adds.
  uint64_t write(DatabaseWriter& writer);
  /// The same, for the network of decks. `layered` are the pages that may have a deck or a tunnel.
  uint64_t write_decks(DatabaseWriter& writer, std::span<const PageKey> layered) const;

 private:
  const Source& source_;
  const Layout& layout_;
  const TerrainDescription& plan_;
  Reporter& reporter_;
  LeafGrid grid_;
  RiverMarks marks_;
};

}  // namespace underfoot
