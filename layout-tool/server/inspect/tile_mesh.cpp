#include "layout-tool/server/inspect/tile_mesh.hpp"

#include <cmath>
#include <set>

#include "compiler/geo/hull.hpp"
#include "compiler/geo/snapping.hpp"

namespace underfoot::tool {
namespace {

/// Adds each surface over a convex piece as a fan.
void add_piece(const Outline& piece, uf::Cursor& cursor, TileMesh& mesh) {
  // A corner is read this share of the way to the middle, so that it is in the piece.
  constexpr double kInset = 0.002;
  if (area_of(piece) < 100 * kBesideLine * kBesideLine) return;
  const Point middle = middle_of(piece);
  Layers centre, corner;
  centre.read(cursor, middle);
  const auto first = static_cast<uint32_t>(mesh.vertices.size());
  for (const Point p : piece) {
    const Point inset = along(p, middle, kInset);
    corner.read(cursor, inset);
    const bool is_alike = corner.count == centre.count;
    const Point read = is_alike ? inset : middle;
    for (size_t k = 0; k < centre.count; ++k) {
      const uf_sample& s = is_alike ? corner[k] : centre[k];
      const double z = s.z - (s.nx * (p.x - read.x) + s.ny * (p.y - read.y)) / s.nz;
      mesh.vertices.push_back({p.x, p.y, z, {s.nx, s.ny, s.nz}});
    }
  }
  const auto levels = static_cast<uint32_t>(centre.count);
  for (uint32_t k = 0; k < levels; ++k) {
    const auto vertex = [&](uint32_t n) { return first + n * levels + k; };
    for (uint32_t n = 2; n < piece.size(); ++n) {
      mesh.faces.push_back(
          {{vertex(0), vertex(n - 1), vertex(n)}, centre[k].material, middle, true});
    }
  }
}

}  // namespace

TileMesh build_tile_mesh(const OpenTerrain& terrain, CutCells& cuts, const Box& box, int level,
                         int finest) {
  const Lattice& lattice = terrain.description().lattice;
  Reporter quiet;
  SurfaceMesh grid = build_surface_mesh(terrain, box, level, quiet);
  TileMesh mesh{std::move(grid.vertices), {}};

  uf::Cursor cursor = terrain.cursor();
  std::set<std::pair<int32_t, int32_t>> divided;
  const CellRect cells = cells_over(lattice, level, box);
  for (int32_t j = cells.y0; j < cells.y1; ++j) {
    for (int32_t i = cells.x0; i < cells.x1; ++i) {
      const Box cell = overlap_of(lattice.box(level, {i, j, i + 1, j + 1}), box);
      for (const Outline& piece : cuts.pieces(cell, finest)) {
        divided.emplace(i, j);
        add_piece(piece, cursor, mesh);
      }
    }
  }

  const auto cell_of = [&](double offset) {
    return static_cast<int32_t>(std::floor(offset / lattice.spacing(level)));
  };
  for (const auto& [material, triangles] : grid.triangles) {
    for (const SurfaceMesh::Triangle& corners : triangles) {
      // Both triangles of a cell have the middle of their box in common.
      const auto &a = mesh.vertices[corners[0]], &b = mesh.vertices[corners[1]];
      const auto& c = mesh.vertices[corners[2]];
      const Point middle{(std::min({a.x, b.x, c.x}) + std::max({a.x, b.x, c.x})) / 2,
                         (std::min({a.y, b.y, c.y}) + std::max({a.y, b.y, c.y})) / 2};
      if (divided.contains(
              {cell_of(middle.x - lattice.origin.x), cell_of(middle.y - lattice.origin.y)})) {
        continue;
      }
      mesh.faces.push_back({corners, material, middle, false});
    }
  }
  return mesh;
}

}  // namespace underfoot::tool
