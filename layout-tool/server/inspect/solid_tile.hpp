// A square of terrain as a solid for the 3D view: every level, with walls, water and zone outlines.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "compiler/readback/open_terrain.hpp"

namespace underfoot::tool {

/// A tile is a grid, so where cells are cut, tiles go down to this spacing to follow the edges.
inline constexpr double kEdgeSpacing = 0.125;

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

  int finest_level = kMaxLevel;  ///< Of the zones in it: a finer tile would show nothing new.
  bool layered = false;          ///< Some page in it has a bridge or a tunnel, however small.
  std::vector<Vertex> vertices;
  std::vector<uint32_t> triangles;
  std::vector<WaterVertex> water;
  std::vector<uint32_t> water_triangles;
  std::vector<Place> outlines;  ///< Both ends of each segment.

  /// As web/src/inspect/solid_tile.ts reads it.
  std::string bytes() const;
};

/// The tile is the square of the page `key`, whether or not the terrain has that page, and is cut
/// into that page's cells. Throws Error if a page is damaged.
SolidTile build_solid_tile(const OpenTerrain& terrain, PageKey key);

}  // namespace underfoot::tool
