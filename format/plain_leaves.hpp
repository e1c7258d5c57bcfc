// Measures plain leaves from the pages. A leaf is plain if its ground is one bilinear surface, as
// nearly all of a DEM's are. That is so quick that the file does not store them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "format/leaf_pages.hpp"

namespace underfoot {

/// What is known of the ground at the corners of one tile's leaves.
struct TileCorners {
  static constexpr uint32_t kSide = kLeafTileSide + 1;

  /// Row by row, rounded up. A corner has the least of what its leaves say: a plain leaf gives its
  /// true height there, and a detailed one its `high`. So the ground is never above it.
  std::array<int32_t, size_t{kSide} * kSide> heights;
  /// A word for each row of leaves, with the west in bit 0.
  std::array<uint64_t, kLeafTileSide> plain, water;

  LeafCorners of(uint32_t x, uint32_t y) const {
    const int32_t* first = &heights[y * kSide + x];
    return {first[0], first[1], first[kSide], first[kSide + 1]};
  }
  /// Adds what the detailed leaves say.
  void add_detailed(const LeafTile& leaves);
};

/// Sets `corners` from the tile's plain leaves. Returns false if it may have other ground too.
/// If `leaves` is given, it holds what the file stores. Those that are not marked as detailed
/// are then completed. Throws what reading a page throws.
bool measure_plain_leaves(const LeafPages& pages, uint32_t tile, TileCorners& corners,
                          LeafTile* leaves);

/// The corners of a whole grid. Tiles may be given from several threads, each once.
class GridCorners {
 public:
  explicit GridCorners(const LeafGrid& grid) : grid_(grid), tiles_(grid.tiles()) {}

  /// Keeps it only if it has ground.
  void put(uint32_t tile, std::unique_ptr<TileCorners> corners);
  /// Null if it has no ground.
  const TileCorners* tile(uint32_t tile) const { return tiles_[tile].get(); }
  /// Of any corner, even beyond the grid.
  int32_t height(LeafIndex corner) const;

 private:
  int32_t height_in(LeafIndex leaf, LeafIndex corner) const;

  LeafGrid grid_;
  std::vector<std::unique_ptr<TileCorners>> tiles_;
};

}  // namespace underfoot
