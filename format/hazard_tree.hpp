// The static half of the hazard quadtree, in memory: what floods, fires and routes search.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "format/hazard_parts.hpp"

namespace underfoot {

/// What the ground leaves of a square hold, in a Leaf's units. A square with no ground has empty
/// ranges: each least value is above its greatest.
struct HazardNode {
  int32_t low = INT32_MAX, high = INT32_MIN;
  /// The range of HAND, the height above the river that a leaf drains to.
  int32_t low_above_river = INT32_MAX, high_above_river = INT32_MIN;
  uint8_t least_vegetation = 255, most_vegetation = 0;
  uint8_t least_slope = 255, most_slope = 0;
  uint8_t any = 0;  ///< The Leaf flags that some leaf has.
  uint8_t all = 0;  ///< Those that every leaf has. Leaves beyond the grid have none.

  static HazardNode of(const Leaf& leaf);
  HazardNode joined(const HazardNode& other) const;
  bool operator==(const HazardNode&) const = default;
};

/// The values of a leaf that can be compared with a limit, a block or a tile at a time.
enum class LeafField { low, high, high_above_river, vegetation, slope };
inline constexpr size_t kLeafFields = 5;

/// Converts the water's height to kLeafHeightUnit, so that exactly the heights below the result are
/// under water.
inline int32_t leaf_height_limit(double metres) {
  return static_cast<int32_t>(std::clamp(std::ceil(metres / kLeafHeightUnit), -2e9, 2e9));
}

/// Holds every Leaf exactly, in about 8 bytes or fewer. Thread-safe once built.
class HazardTree {
 public:
  /// One mask for each block of a tile: see LeafIndex.
  using Masks = std::array<uint64_t, kBlocksPerTile>;

  /// Throws Error if the database has no hazard tree, or a damaged one.
  explicit HazardTree(const Database& database);
  HazardTree(const LeafGrid& grid, const LeafTileSource& source);

  const LeafGrid& grid() const { return grid_; }
  uint64_t river_leaves() const { return river_leaves_; }
  uint64_t memory_bytes() const;

  /// A node of level k is 2^k leaves wide. The top level has one node, at least as wide as a tile.
  int top_level() const { return kFirstStoredLevel + static_cast<int>(levels_.size()) - 1; }
  /// x and y count nodes of that level; beyond the grid there is no ground. A node as wide as a
  /// block or wider is looked up, and a smaller one is computed from its leaves.
  HazardNode node(int level, uint32_t x, uint32_t y) const;
  HazardNode tile_node(uint32_t tile) const {
    return node(kLeafTileShift, tile % grid_.tile_columns(), tile / grid_.tile_columns());
  }

  /// These two take any leaf of the grid's tiles. value() means nothing where there is no ground.
  Leaf leaf(LeafIndex index) const;
  int32_t value(LeafField field, LeafIndex index) const {
    return value(field, grid_.tile_of(index), index.block_in_tile(), index.bit_in_block());
  }

  const Masks& ground(uint32_t tile) const { return tiles_[tile].ground; }
  const Masks& rivers(uint32_t tile) const { return tiles_[tile].rivers; }
  const Masks& waters(uint32_t tile) const { return tiles_[tile].waters; }
  /// The most that the lowest ground of one of the tile's river leaves lies above its river height.
  int32_t highest_river_bed(uint32_t tile) const { return tiles_[tile].highest_river_bed; }
  /// The ground leaves whose value is less than `limit`.
  uint64_t below(LeafField field, int32_t limit, uint32_t tile, uint32_t block) const;
  void below(LeafField field, int32_t limit, uint32_t tile, Masks& out) const;
  /// Starts to fetch what below() will read of the next tile, and the ranges of the one after it.
  void prefetch(LeafField field, int32_t limit, const std::array<uint32_t, 2>& tiles) const;
  /// Keeps those of the tile's `leaves` whose lowest ground is less than `limit` above their river.
  void keep_low_above_river_below(int32_t limit, uint32_t tile, Masks& leaves) const;

 private:
  static constexpr int kFirstStoredLevel = kLeafBlockShift + 1;

  struct alignas(64) Line {
    uint8_t bytes[64];
  };
  /// One field of a tile. A block's values are stored less its least, each in 0, 1, 2 or 4 bytes.
  struct Plane {
    std::array<int32_t, kBlocksPerTile> least, most;
    std::array<uint16_t, kBlocksPerTile> line;  ///< Counted from the tile's first.
  };
  struct alignas(64) Tile {
    Masks ground, rivers, waters;
    std::array<Plane, kLeafFields> planes;
    std::array<int32_t, kBlocksPerTile> low_above_river;  ///< Each block's least.
    int32_t highest_river_bed;
    size_t first_line;
  };
  struct Level {
    uint32_t columns = 0, rows = 0;
    std::vector<HazardNode> nodes;
  };

  static uint32_t bytes_for(uint32_t range) {
    return range == 0 ? 0 : range <= UINT8_MAX ? 1 : range <= UINT16_MAX ? 2 : 4;
  }
  const Plane& plane(LeafField field, uint32_t tile) const {
    return tiles_[tile].planes[static_cast<size_t>(field)];
  }
  const uint8_t* values(const Plane& plane, uint32_t tile, uint32_t block) const {
    return reinterpret_cast<const uint8_t*>(lines_.data() + tiles_[tile].first_line +
                                            plane.line[block]);
  }
  int32_t value(LeafField field, uint32_t tile, uint32_t block, uint32_t bit) const;
  /// Adds `sign` times the value of each of the block's leaves.
  void add_values(LeafField field, int32_t sign, uint32_t tile, uint32_t block,
                  std::array<int32_t, kLeavesPerBlock>& sums) const;
  uint64_t compare(const Plane& plane, int32_t limit, uint32_t tile, uint32_t block) const;
  HazardNode block_node(uint32_t x, uint32_t y) const;
  HazardNode joined_children(int level, uint32_t x, uint32_t y) const;

  void reserve();
  void add_tile(const LeafTile& leaves);
  void add_block(const LeafTile& leaves, uint32_t block, LeafField field);
  void add_levels();

  LeafGrid grid_;
  uint64_t river_leaves_ = 0;
  std::vector<Tile> tiles_;
  std::vector<Line> lines_;
  std::vector<Level> levels_;
};

inline int32_t HazardTree::value(LeafField field, uint32_t tile, uint32_t block,
                                 uint32_t bit) const {
  const Plane& of = plane(field, tile);
  const int32_t least = of.least[block];
  if (of.most[block] <= least) return least;
  const uint32_t width = bytes_for(of.most[block] - least);
  const uint8_t* at = values(of, tile, block) + bit * width;
  if (width == 1) return least + *at;
  if (width == 2) return least + (at[0] | at[1] << 8);
  int32_t offset = 0;
  std::memcpy(&offset, at, sizeof offset);
  return least + offset;
}

}  // namespace underfoot
