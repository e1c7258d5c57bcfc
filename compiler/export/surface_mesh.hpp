// Every layer of a terrain as one triangle mesh.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/readback/open_terrain.hpp"

namespace underfoot {

inline constexpr uint64_t kMaxMeshCells = uint64_t{1} << 24;

struct SurfaceMesh {
  struct Vertex {
    double x, y, z;
    std::array<float, 3> normal;
  };
  /// Counter-clockwise, seen from its front.
  using Triangle = std::array<uint32_t, 3>;

  std::vector<Vertex> vertices;
  std::map<uint16_t, std::vector<Triangle>> triangles;  ///< By material.

  size_t triangle_count() const {
    size_t count = 0;
    for (const auto& [material, own] : triangles) count += own.size();
    return count;
  }
};

/// Two triangles for each surface of each cell in `box`: the zones' own cells, or those of `level`
/// if it is given. A cell beside a finer zone is a fan that shares all of that zone's vertices.
/// With the zones' own cells, a cut cell gives its faces and pieces instead.
/// Throws Error if a page is damaged, or at once if there are more than kMaxMeshCells cells.
SurfaceMesh build_surface_mesh(const OpenTerrain& terrain, const Box& box, std::optional<int> level,
                               Reporter& reporter);

}  // namespace underfoot
