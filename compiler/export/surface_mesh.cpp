#include "compiler/export/surface_mesh.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/error.hpp"
#include "compiler/export/cut_mesh.hpp"
#include "compiler/geo/snapping.hpp"
#include "format/surface_reader.hpp"

namespace underfoot {
namespace {

/// Heights this close at one place become one vertex. It is ten times the most that a seam may
/// step.
constexpr double kWeld = 0.001;
constexpr uint32_t kNone = UINT32_MAX;

/// A place counted in cells of the mesh's finest level, as a Part's rectangle is.
using Corner = std::pair<int32_t, int32_t>;

/// A rectangle that is meshed with cells of 2^shift units.
struct Part {
  CellRect rect;
  int shift = 0;

  /// The lines between its cells on one axis, both ends included.
  std::vector<int32_t> lines(int32_t from, int32_t to) const {
    std::vector<int32_t> all{from};
    while (all.back() < to) all.push_back(std::min(to, ((all.back() >> shift) + 1) * (1 << shift)));
    return all;
  }
  std::vector<int32_t> columns() const { return lines(rect.x0, rect.x1); }
  std::vector<int32_t> rows() const { return lines(rect.y0, rect.y1); }
};

class Mesher {
 public:
  Mesher(const OpenTerrain& terrain, int unit_level, const std::vector<Part>& parts,
         bool leaves_cut_cells)
      : terrain_(terrain),
        lattice_(terrain.description().lattice),
        unit_level_(unit_level),
        epsilon_(border_epsilon(lattice_.spacing(unit_level))),
        cursor_(terrain.cursor()) {
    if (leaves_cut_cells)
      pages_.emplace(terrain.description(), terrain.database().zone_index(),
                     pages_of(terrain.database()));
    for (const Part& part : parts) note_border(part);
    for (auto* corners : {&by_x_, &by_y_}) {
      std::sort(corners->begin(), corners->end());
      corners->erase(std::unique(corners->begin(), corners->end()), corners->end());
    }
  }

  /// Calls `row_done` with the number of cells in each row.
  template <class Progress>
  void add(const Part& part, Progress&& row_done) {
    part_ = part.rect;
    const std::vector<int32_t> xs = part.columns(), ys = part.rows();
    std::vector<uint32_t> south(xs.size(), kNone), north(xs.size(), kNone);
    for (size_t j = 0; j + 1 < ys.size(); ++j) {
      for (size_t i = 0; i + 1 < xs.size(); ++i) {
        const CellRect cell{xs[i], ys[j], xs[i + 1], ys[j + 1]};
        ring_.clear();
        add_edge({cell.x0, cell.y0}, {cell.x1, cell.y0}, south[i]);
        add_edge({cell.x1, cell.y0}, {cell.x1, cell.y1}, south[i + 1]);
        add_edge({cell.x1, cell.y1}, {cell.x0, cell.y1}, north[i + 1]);
        add_edge({cell.x0, cell.y1}, {cell.x0, cell.y0}, north[i]);
        add_cell(cell);
      }
      south.swap(north);
      std::fill(north.begin(), north.end(), kNone);
      row_done(xs.size() - 1);
    }
  }

  SurfaceMesh finish() {
    for (SurfaceMesh::Vertex& vertex : mesh_.vertices) {
      const float length = std::hypot(vertex.normal[0], vertex.normal[1], vertex.normal[2]);
      for (float& component : vertex.normal) component /= length;
    }
    return std::move(mesh_);
  }

 private:
  /// A place on a cell's outline, and the list of the vertices that stand there.
  struct Node {
    Corner at;
    uint32_t* first;
  };

  void note_border(const Part& part) {
    const auto note = [&](int32_t x, int32_t y) {
      by_x_.emplace_back(x, y);
      by_y_.emplace_back(y, x);
    };
    for (const int32_t x : part.columns()) note(x, part.rect.y0), note(x, part.rect.y1);
    for (const int32_t y : part.rows()) note(part.rect.x0, y), note(part.rect.x1, y);
  }

  void add_node(Corner at, uint32_t* inner) {
    const auto [x, y] = at;
    if (x == part_.x0 || x == part_.x1 || y == part_.y0 || y == part_.y1) {
      const uint64_t key = uint64_t{static_cast<uint32_t>(x)} << 32 | static_cast<uint32_t>(y);
      inner = &shared_.try_emplace(key, kNone).first->second;
    }
    ring_.push_back({at, inner});
  }

  /// Adds `from`, and the corners of other parts' cells on the way to `to`.
  void add_edge(Corner from, Corner to, uint32_t& inner) {
    add_node(from, &inner);
    const bool upright = from.first == to.first;
    if (upright ? from.first != part_.x0 && from.first != part_.x1
                : from.second != part_.y0 && from.second != part_.y1) {
      return;
    }
    const auto turned = [&](Corner c) { return upright ? c : Corner{c.second, c.first}; };
    const std::vector<Corner>& corners = upright ? by_x_ : by_y_;
    const auto begin = std::upper_bound(corners.begin(), corners.end(), turned(std::min(from, to)));
    const auto end = std::lower_bound(begin, corners.end(), turned(std::max(from, to)));
    for (ptrdiff_t k = 0; k < end - begin; ++k) {
      add_node(turned(from < to ? begin[k] : end[-1 - k]), nullptr);
    }
  }

  void read(Point p, Layers& layers) {
    layers.read(cursor_, p);
    if (layers.damaged) terrain_.refuse_damage(p);
  }

  void add_cell(const CellRect& cell) {
    const Box box = lattice_.box(unit_level_, cell), inner = box.grown(-epsilon_);
    const Point middle{(box.xmin + box.xmax) / 2, (box.ymin + box.ymax) / 2};
    if (pages_) pages_->at(middle);
    if (pages_ && pages_->is_cut()) return;
    read(middle, centre_);
    if (centre_.count == 0) return;
    indices_.resize(centre_.count * ring_.size());
    for (size_t n = 0; n < ring_.size(); ++n) {
      const Point p = lattice_.post(unit_level_, ring_[n].at.first, ring_[n].at.second);
      read({std::clamp(p.x, inner.xmin, inner.xmax), std::clamp(p.y, inner.ymin, inner.ymax)},
           edge_);
      for (size_t k = 0; k < centre_.count; ++k) {
        indices_[k * ring_.size() + n] = weld(*ring_[n].first, p, follow(k, middle, p));
      }
    }
    for (size_t k = 0; k < centre_.count; ++k) {
      const uint32_t* v = &indices_[k * ring_.size()];
      auto& triangles = mesh_.triangles[centre_[k].material];
      if (ring_.size() == 4) {
        triangles.push_back({v[0], v[1], v[2]});
        triangles.push_back({v[0], v[2], v[3]});
        continue;
      }
      uint32_t alone = kNone;
      const uint32_t hub = weld(alone, middle, centre_[k]);
      for (size_t n = 0; n < ring_.size(); ++n) {
        triangles.push_back({hub, v[n], v[(n + 1) % ring_.size()]});
      }
    }
  }

  /// The centre's k-th surface at `p`. Only a cell that spans several of the terrain's own can have
  /// other surfaces there.
  uf_sample follow(size_t k, Point middle, Point p) const {
    if (edge_.count == centre_.count) return edge_[k];
    uf_sample expected = centre_[k];
    expected.z -= (expected.nx * (p.x - middle.x) + expected.ny * (p.y - middle.y)) / expected.nz;
    uf_sample nearest = expected;
    double least = 0.5 + std::hypot(p.x - middle.x, p.y - middle.y) / 4;
    for (size_t other = 0; other < edge_.count; ++other) {
      if (std::abs(edge_[other].z - expected.z) >= least) continue;
      least = std::abs(edge_[other].z - expected.z);
      nearest = edge_[other];
    }
    return nearest;
  }

  uint32_t weld(uint32_t& first, Point p, const uf_sample& sample) {
    uint32_t index = first;
    while (index != kNone && std::abs(mesh_.vertices[index].z - sample.z) > kWeld) {
      index = next_[index];
    }
    if (index == kNone) {
      index = static_cast<uint32_t>(next_.size());
      next_.push_back(std::exchange(first, index));
      mesh_.vertices.push_back({p.x, p.y, sample.z, {}});
    }
    auto& normal = mesh_.vertices[index].normal;
    normal = {normal[0] + sample.nx, normal[1] + sample.ny, normal[2] + sample.nz};
    return index;
  }

  const OpenTerrain& terrain_;
  Lattice lattice_;
  int unit_level_;
  double epsilon_;
  uf::Cursor cursor_;
  std::optional<SurfaceReader> pages_;  ///< Set if cut cells are left out.
  std::vector<Corner> by_x_, by_y_;     ///< Corners on parts' borders, as (x, y) and as (y, x).
  std::unordered_map<uint64_t, uint32_t> shared_;

  SurfaceMesh mesh_;
  std::vector<uint32_t> next_;  ///< For each vertex, another at the same place.
  CellRect part_;
  std::vector<Node> ring_;
  std::vector<uint32_t> indices_;
  Layers centre_{}, edge_{};
};

}  // namespace

SurfaceMesh build_surface_mesh(const OpenTerrain& terrain, const Box& box, std::optional<int> level,
                               Reporter& reporter) {
  const TerrainDescription& description = terrain.description();
  const int unit = std::min(description.finest_level, level.value_or(kMaxLevel));
  const CellRect wanted = cells_over(description.lattice, unit, box);
  std::vector<Part> parts;
  if (level) {
    parts.push_back({wanted, std::min(*level - unit, 29)});
  } else {
    for (const Zone& zone : description.zones) {
      const CellRect rect = zone.rect.clipped(wanted);
      if (!rect.empty()) parts.push_back({rect, zone.level - unit});
    }
  }
  uint64_t cells = 0, done = 0;
  for (const Part& part : parts) cells += part.rect.coarsened(part.shift).area();
  if (cells > kMaxMeshCells) {
    throw Error(
        fmt::format("{}: the mesh would have {} cells, and the limit is {}; give smaller "
                    "--bounds or a larger --spacing",
                    terrain.database().path().string(), cells, kMaxMeshCells));
  }
  const bool has_cuts = !level && terrain.database().has_cuts();
  Mesher mesher(terrain, unit, parts, has_cuts);
  for (const Part& part : parts) {
    mesher.add(part, [&](size_t row) { reporter.progress("meshing", done += row, cells); });
  }
  SurfaceMesh mesh = mesher.finish();
  if (has_cuts) add_cut_cells(terrain.database(), description.lattice.box(unit, wanted), mesh);
  return mesh;
}

}  // namespace underfoot
