// One tile of hazard leaves as it is stored. All of it is pure and thread-safe.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/hazard_leaves.hpp"

namespace underfoot {

/// Everything but the river heights.
std::vector<uint8_t> compress_leaves(const LeafTile& leaves);
/// Sets the river heights to 0. Throws Error if the bytes are malformed or a leaf is impossible.
void decompress_leaves(std::span<const uint8_t> bytes, LeafTile& leaves);

/// The river heights of a tile, as a palette for each block.
class RiverPalettes {
 public:
  explicit RiverPalettes(const LeafTile& leaves);
  /// Throws Error if the bytes are malformed.
  explicit RiverPalettes(std::span<const uint8_t> bytes);

  std::vector<uint8_t> compress() const;
  /// Sets the river height of the leaves that have ground.
  void give_to(LeafTile& leaves) const;
  /// Appends the tile's records to `words`, and sets the entries of its blocks, which start at
  /// `first_entry`. See format/river_heights.hpp.
  void append_records(size_t first_entry, std::vector<uint32_t>& words) const;

 private:
  std::array<uint8_t, kBlocksPerTile> sizes_;
  std::array<uint8_t, kLeavesPerTile> indices_;  ///< Block by block. Each is below its size.
  std::vector<int32_t> heights_;                 ///< The palettes, one after another.
};

}  // namespace underfoot
