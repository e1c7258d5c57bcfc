// A square of terrain as a solid for the 3D view: every level, with walls, water and zone outlines.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "compiler/readback/open_terrain.hpp"

namespace underfoot::tool {

/// Tiles may be finer than any zone, to show a crater or a share of a page that has many pieces.
inline int finest_tile_level(const TerrainDescription& terrain) {
  return std::min(terrain.finest_level, terrain.lattice.level_for(0.125));
}

/// x and y count from the tile's south-west corner, and z from the terrain's lowest post.
struct SolidTile {
  using Place = std::array<float, 3>;
  enum Flags : uint8_t { kBurned = 1, kPatched = 2, kCovered = 4, kWall = 8 };

  struct Vertex {
    Place at;
    std::array<int8_t, 3> normal;
    uint8_t flags;
    std::array<uint8_t, 3> colour;  ///< Of its material.
    int8_t level;                   ///< Of its zone.
  };
  struct WaterVertex {
    Place at;
    float depth;
  };

  int finest_level = kMaxLevel;  ///< A finer tile than this would show nothing new.
  bool has_finer_edges = false;  ///< It has a deck or an edge that only a finer tile can follow.
  std::vector<Vertex> vertices;
  std::vector<uint32_t> triangles;
  std::vector<WaterVertex> water;
  std::vector<uint32_t> water_triangles;
  std::vector<Place> outlines;  ///< Both ends of each segment.

  /// As web/src/inspect/solid_tile.ts reads it.
  std::string bytes() const;
};

/// The tile is the square of the page `key`, whether or not the terrain has that page, and is cut
/// into that page's cells. As rays find it, the lowest surface is solid, and a deck is a sheet but
/// for the faces that its mesh has. Throws Error if a page is damaged.
SolidTile build_solid_tile(const OpenTerrain& terrain, PageKey key);

}  // namespace underfoot::tool
