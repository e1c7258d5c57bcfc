// What events have done to a terrain, as it is handed over for publication.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "format/hazard_leaves.hpp"

namespace underfoot {

struct EarthworkTable;

inline constexpr uint32_t kMaxFloods = 16;
inline constexpr uint32_t kMaxPatches = 1024;

/// Some of a grid's leaves. A tile that is wholly in or out is collapsed to one word.
struct LeafSetView {
  static constexpr uint32_t kNone = UINT32_MAX, kAll = UINT32_MAX - 1;

  std::span<const uint32_t> tiles;  ///< kNone, kAll or an index of `masks`. Empty for no leaves.
  std::span<const TileMasks> masks;

  uint32_t word_of(uint32_t tile) const noexcept { return tiles.empty() ? kNone : tiles[tile]; }
  bool holds(uint32_t tile, LeafIndex leaf) const noexcept {
    const uint32_t word = word_of(tile);
    if (word >= kAll) return word == kAll;
    return has_leaf(masks[word], leaf);
  }
};

/// Orders leaves by their tile, and then by their block.
inline uint32_t overlay_number(const LeafGrid& grid, LeafIndex leaf) {
  return grid.tile_of(leaf) * kLeavesPerTile + leaf.block_in_tile() * kLeavesPerBlock +
         leaf.bit_in_block();
}

/// A wet leaf with low ground that the water cannot reach, as behind a levee.
struct DividedLeaf {
  /// It is divided into this many parts along each side.
  static constexpr uint32_t kSide = 16;

  uint32_t number = 0;     ///< Its overlay_number().
  float hidden_depth = 0;  ///< The most that the dry parts lie under the water's height.
  std::array<uint16_t, kSide> dry_rows{};

  bool is_dry(uint32_t x, uint32_t y) const { return (dry_rows[y] >> x & 1) != 0; }
};

struct FloodView {
  double height = 0;      ///< Metres.
  bool is_stage = false;  ///< The water stands that high above the river height.
  LeafSetView wet;        ///< The leaves that have any of its water.
  std::span<const DividedLeaf> divided = {};  ///< In the order of their numbers.
  /// The words of the terrain's RiverHeights, which a stage needs. They never change.
  std::span<const uint32_t> river_heights = {};
};

/// A rectangle or a disc, with its edge.
struct SurfacePatch {
  static constexpr uint32_t kKeepsMaterial = UINT32_MAX;

  Box bounds;
  Point centre;
  double radius = 0;                            ///< 0 for a rectangle.
  double z_low = -INFINITY, z_high = INFINITY;  ///< Of the surfaces that it lies on.
  float friction = 0;                           ///< Counts only if it keeps the material.
  uint32_t material = kKeepsMaterial;

  bool covers(Point at, double z) const noexcept {
    const double dx = at.x - centre.x, dy = at.y - centre.y;
    return bounds.contains(at) && z >= z_low && z <= z_high &&
           (radius == 0 || dx * dx + dy * dy <= radius * radius);
  }
};

struct OverlayContent {
  std::span<const FloodView> floods;  ///< Where they overlap, the highest water counts.
  LeafSetView burned;
  std::span<const SurfacePatch> patches;  ///< Where they overlap, the last counts.
  float wetness = 0;
  const EarthworkTable* earthworks = nullptr;  ///< Null if there are none.
};

/// How many tiles of all floods and the burn together may be neither kNone nor kAll. It depends on
/// the grid alone, so that every host refuses the same events.
inline uint32_t max_mixed_tiles(const LeafGrid& grid) {
  return std::min((kMaxFloods + 1) * grid.tiles(), 8192 + grid.tiles());
}

/// The same for the divided leaves of all floods together.
inline uint32_t max_divided_leaves(const LeafGrid& grid) {
  return std::min(static_cast<uint32_t>(grid.cells.area()), 8192 + 16 * grid.tiles());
}

}  // namespace underfoot
