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

/// One bit for each leaf of a tile: see LeafIndex.
using TileMasks = std::array<uint64_t, kBlocksPerTile>;

/// Some of a grid's leaves. A tile that is wholly in or out is collapsed to one word.
struct LeafSetView {
  static constexpr uint32_t kNone = UINT32_MAX, kAll = UINT32_MAX - 1;

  std::span<const uint32_t> tiles;  ///< kNone, kAll or an index of `masks`. Empty for no leaves.
  std::span<const TileMasks> masks;

  bool holds(uint32_t tile, LeafIndex leaf) const noexcept {
    const uint32_t word = tiles.empty() ? kNone : tiles[tile];
    if (word >= kAll) return word == kAll;
    return (masks[word][leaf.block_in_tile()] >> leaf.bit_in_block() & 1) != 0;
  }
};

struct FloodView {
  double height = 0;      ///< Metres.
  bool is_stage = false;  ///< The water stands that high above each leaf's own river height.
  LeafSetView wet;        ///< The flooded leaves and their shore.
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

}  // namespace underfoot
