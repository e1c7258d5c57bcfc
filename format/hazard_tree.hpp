// The static half of the hazard quadtree, in memory: what floods, fires and routes search.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "format/block_values.hpp"
#include "format/hazard_parts.hpp"

namespace underfoot {

/// What the ground leaves of a square hold, in a Leaf's units. In a square with no ground, the
/// least vegetation is above the most.
struct HazardNode {
  uint8_t least_vegetation = 255, most_vegetation = 0;
  uint8_t any = 0;  ///< The Leaf flags that some leaf has.
  uint8_t all = 0;  ///< Those that every leaf has. Leaves beyond the grid have none.

  static HazardNode of(const Leaf& leaf);
  HazardNode joined(const HazardNode& other) const;
  bool operator==(const HazardNode&) const = default;
};

/// The values of a leaf that can be compared with a limit, a tile at a time. Only detailed leaves
/// have the last two, because a plain leaf is as high as its corners.
enum class LeafField { low, low_above_river, vegetation, slope, high, high_above_river };
inline constexpr size_t kLeafFields = 6;

/// Converts the water's height to kLeafHeightUnit, so that exactly the heights below the result are
/// under water.
inline int32_t leaf_height_limit(double metres) {
  return static_cast<int32_t>(std::clamp(std::ceil(metres / kLeafHeightUnit), -2e9, 2e9));
}

/// Thread-safe once built.
class HazardTree {
 public:
  /// Throws Error if the database has no hazard tree, or a damaged one, or a damaged page.
  explicit HazardTree(const Database& database);

  const LeafGrid& grid() const { return head_.grid; }
  uint64_t river_leaves() const { return head_.river_leaves; }
  bool has_full_leaves() const { return head_.has_full_leaves; }
  const RiverHeightTable& river_heights() const { return river_heights_; }
  uint64_t memory_bytes() const;

  /// A node of level k is 2^k leaves wide. The top level has one node, at least as wide as a tile.
  int top_level() const { return kFirstStoredLevel + static_cast<int>(levels_.size()) - 1; }
  /// x and y count nodes of that level; beyond the grid there is no ground. A node as wide as a
  /// block or wider is looked up, and a smaller one is computed from its leaves.
  HazardNode node(int level, uint32_t x, uint32_t y) const;
  HazardNode tile_node(uint32_t tile) const {
    return levels_[kLeafTileShift - kFirstStoredLevel].nodes[tile];
  }

  /// These two take any leaf of the grid's tiles. value() is kNoGround where there is none.
  Leaf leaf(LeafIndex index) const;
  int32_t value(LeafField field, LeafIndex index) const {
    return values(field).value(grid().tile_of(index), index);
  }
  const BlockValues& values(LeafField field) const { return fields_[static_cast<size_t>(field)]; }

  const TileMasks& ground(uint32_t tile) const {
    return values(LeafField::vegetation).present(tile);
  }
  const TileMasks& detailed(uint32_t tile) const { return values(LeafField::high).present(tile); }
  const TileMasks& rivers(uint32_t tile) const { return marks_[tile].rivers; }
  const TileMasks& waters(uint32_t tile) const { return marks_[tile].waters; }
  /// As in BlockValues.
  void below(LeafField field, int32_t limit, uint32_t tile, TileMasks& out) const {
    values(field).below(limit, tile, out);
  }
  void prefetch(LeafField field, int32_t limit, const std::array<uint32_t, 2>& tiles) const {
    values(field).prefetch(limit, tiles);
  }

  /// Floods spread over the corners of leaves. Their grid has one more column and row.
  const LeafGrid& corner_grid() const { return corner_grid_; }
  /// The heights that TileCorners describes, or how far those are above the river.
  const BlockValues& corners(bool above_river) const { return corners_[above_river ? 1 : 0]; }
  LeafCorners corners_of(LeafIndex leaf, bool above_river) const;
  /// The lowest corners of plain river leaves, in a tile of the corners' grid. Null for none.
  const TileMasks* springs(uint32_t tile) const {
    return spring_numbers_[tile] == 0 ? nullptr : &springs_[spring_numbers_[tile] - 1];
  }

 private:
  class Builder;
  static constexpr int kFirstStoredLevel = kLeafBlockShift + 1;

  struct alignas(64) Marks {
    TileMasks rivers, waters;
  };
  struct Level {
    uint32_t columns = 0, rows = 0;
    std::vector<HazardNode> nodes;
  };

  HazardNode block_node(uint32_t x, uint32_t y) const;
  HazardNode joined_children(int level, uint32_t x, uint32_t y) const;
  void add_levels();

  HazardHead head_;
  LeafGrid corner_grid_;
  RiverHeightTable river_heights_;
  std::array<BlockValues, kLeafFields> fields_;
  std::array<BlockValues, 2> corners_;
  std::vector<Marks> marks_;
  std::vector<uint32_t> spring_numbers_;  ///< Of each tile's masks in springs_, plus 1.
  std::vector<TileMasks> springs_;
  std::vector<Level> levels_;
};

}  // namespace underfoot
