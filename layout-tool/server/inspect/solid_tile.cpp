#include "layout-tool/server/inspect/solid_tile.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "compiler/export/surface_mesh.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/readback/relief.hpp"
#include "compiler/readback/stored_faces.hpp"
#include "layout-tool/server/inspect/packing.hpp"

namespace underfoot::tool {
namespace {

static_assert(sizeof(SolidTile::Vertex) == 20);

/// A database has no thickness for a deck, so this is only drawn.
constexpr double kDeckThickness = 0.6;
/// The block under the lowest post, as a share of the terrain's longer side.
constexpr double kPlinth = 0.008;
constexpr uint32_t kNone = UINT32_MAX;

uint64_t pair_of(uint32_t first, uint32_t second) {
  return uint64_t{first} << 32 | second;
}

class Builder {
 public:
  Builder(const OpenTerrain& terrain, PageKey key)
      : terrain_(terrain),
        description_(terrain.description()),
        key_(key),
        spacing_(description_.lattice.spacing(key.level)),
        square_(description_.lattice.box(key.level, key.cells())),
        box_(overlap_of(square_, description_.bounds())),
        cursor_(terrain.cursor()) {}

  SolidTile build() {
    if (box_.width() < border_epsilon(spacing_) || box_.height() < border_epsilon(spacing_))
      return {};
    Reporter quiet;
    mesh_ = build_surface_mesh(terrain_, box_, key_.level, quiet);
    for (const SurfaceMesh::Vertex& vertex : mesh_.vertices) lowest_ = std::min(lowest_, vertex.z);
    for (const auto& [material, triangles] : mesh_.triangles) {
      for (const SurfaceMesh::Triangle& triangle : triangles) add_face(triangle, material);
    }
    add_walls();
    add_stored_walls();
    if (terrain_.handle().generation() > 0) add_water();
    add_zones();
    return std::move(tile_);
  }

 private:
  struct Face {
    SurfaceMesh::Triangle corners;
    SolidTile::Vertex look;  ///< All but its place and normal.
    double headroom;         ///< Down to the surface under it; infinite if there is none.
  };

  SolidTile::Place place(double x, double y, double z) const {
    return {static_cast<float>(x - square_.xmin), static_cast<float>(y - square_.ymin),
            static_cast<float>(z - terrain_.database().lowest())};
  }

  /// Reads the column at `p`, and returns which of its surfaces is nearest to `z`.
  size_t read_nearest(Point p, double z) {
    const Box inner = box_.grown(-border_epsilon(spacing_));
    layers_.read(cursor_, {std::min(std::max(p.x, inner.xmin), inner.xmax),
                           std::min(std::max(p.y, inner.ymin), inner.ymax)});
    size_t k = 0;
    while (k + 1 < layers_.count && z > (layers_[k].z + layers_[k + 1].z) / 2) ++k;
    return k;
  }

  SolidTile::Vertex vertex_at(uint32_t corner, SolidTile::Vertex look) const {
    const SurfaceMesh::Vertex& source = mesh_.vertices[corner];
    look.at = place(source.x, source.y, source.z);
    for (int axis = 0; axis < 3; ++axis) {
      look.normal[axis] = static_cast<int8_t>(std::lround(127 * source.normal[axis]));
    }
    return look;
  }

  void add_face(const SurfaceMesh::Triangle& corners, uint16_t material) {
    // Both triangles of a cell have the middle of their box in common, and so get one look.
    const auto &a = mesh_.vertices[corners[0]], &c = mesh_.vertices[corners[2]];
    const auto& b = mesh_.vertices[corners[1]];
    const Point middle{(std::min({a.x, b.x, c.x}) + std::max({a.x, b.x, c.x})) / 2,
                       (std::min({a.y, b.y, c.y}) + std::max({a.y, b.y, c.y})) / 2};
    const size_t k = read_nearest(middle, (a.z + b.z + c.z) / 3);
    const Colour colour = material_colour(material);
    const int flags = ((layers_[k].overlay & UF_BURNED) != 0 ? SolidTile::kBurned : 0) |
                      ((layers_[k].overlay & UF_PATCHED) != 0 ? SolidTile::kPatched : 0) |
                      (k + 1 < layers_.count ? SolidTile::kCovered : 0);
    const auto level = static_cast<int8_t>(description_.zones[terrain_.zone_at(middle)].level);
    const SolidTile::Vertex look{
        {}, {}, static_cast<uint8_t>(flags), {colour.r, colour.g, colour.b}, level};
    faces_.push_back({corners, look, k > 0 ? layers_[k].z - layers_[k - 1].z : INFINITY});

    // Faces share a vertex only if they look alike, so that materials are never blended.
    const uint32_t kind = uint32_t{material} << 16 | flags << 8 | (level - kMinLevel);
    for (const uint32_t corner : corners) {
      const auto [entry, is_new] =
          shared_.try_emplace(pair_of(corner, kind), tile_.vertices.size());
      if (is_new) tile_.vertices.push_back(vertex_at(corner, look));
      tile_.triangles.push_back(entry->second);
    }
  }

  /// Under each edge that no other face runs back along. The lowest surface is drawn as solid down
  /// to the floor, so it needs one where it goes on as a deck too.
  void add_walls() {
    std::unordered_map<uint64_t, bool> is_lowest;
    for (const Face& face : faces_) {
      for (int n = 0; n < 3; ++n) {
        is_lowest[pair_of(face.corners[n], face.corners[(n + 1) % 3])] |= std::isinf(face.headroom);
      }
    }
    for (const Face& face : faces_) {
      for (int n = 0; n < 3; ++n) {
        const uint32_t from = face.corners[n], to = face.corners[(n + 1) % 3];
        const auto back = is_lowest.find(pair_of(to, from));
        if (back == is_lowest.end() || (std::isinf(face.headroom) && !back->second)) {
          add_wall(face, from, to);
        }
      }
    }
  }

  void add_wall(const Face& face, uint32_t from, uint32_t to) {
    const auto &a = mesh_.vertices[from], &b = mesh_.vertices[to];
    const double length = std::hypot(b.x - a.x, b.y - a.y);
    const Point out{(b.y - a.y) / length, (a.x - b.x) / length};
    const Point beyond{(a.x + b.x + out.x * spacing_) / 2, (a.y + b.y + out.y * spacing_) / 2};
    layers_.read(cursor_, beyond);
    const bool rim = layers_.count == 0;
    const Box all = description_.bounds();
    const double floor =
        rim ? terrain_.database().lowest() - kPlinth * std::max(all.width(), all.height())
            : lowest_ - 2 * spacing_;

    // At the tile's border it only hides the crack beside a tile of another size.
    const bool seam = !rim && !square_.contains(beyond);
    const auto first = static_cast<uint32_t>(tile_.vertices.size());
    for (const uint32_t corner : {from, to}) {
      SolidTile::Vertex vertex = vertex_at(corner, face.look);
      if (!seam) {
        vertex.flags = SolidTile::kWall;
        vertex.normal = {static_cast<int8_t>(127 * out.x), static_cast<int8_t>(127 * out.y), 0};
      }
      tile_.vertices.push_back(vertex);
      const double bottom = std::isinf(face.headroom) ? floor
                                                      : mesh_.vertices[corner].z -
                                                            std::min(kDeckThickness, face.headroom);
      vertex.at[2] = place(0, 0, bottom)[2];
      tile_.vertices.push_back(vertex);
    }
    for (const uint32_t k : {0, 1, 3, 0, 3, 2}) tile_.triangles.push_back(first + k);
  }

  /// The walls of meshes, from both sides. Those in much finer pages are too small to see.
  void add_stored_walls() {
    constexpr int kFinerLevels = 3;
    const auto add = [&](const std::vector<Vec3>& corners, const CutFace& face) {
      const Vec3 front = cross(corners[1] - corners[0], corners[2] - corners[0]);
      if ((face.flags & CutFace::kSteep) == 0 || front == Vec3{}) return;
      const Colour colour = material_colour(face.material);
      for (const int side : {1, -1}) {
        const double scale = 127 * side / std::sqrt(dot(front, front));
        const auto first = static_cast<uint32_t>(tile_.vertices.size());
        for (const Vec3& corner : corners) {
          tile_.vertices.push_back(
              {place(corner.x, corner.y, corner.z),
               {int8_t(front.x * scale), int8_t(front.y * scale), int8_t(front.z * scale)},
               SolidTile::kWall,
               {colour.r, colour.g, colour.b},
               static_cast<int8_t>(key_.level)});
        }
        for (uint32_t k = first + 2; k < tile_.vertices.size(); ++k) {
          tile_.triangles.insert(tile_.triangles.end(),
                                 {first, side > 0 ? k - 1 : k, side > 0 ? k : k - 1});
        }
      }
    };
    for_each_stored_face(terrain_.database(), box_, key_.level - kFinerLevels, add);
  }

  void add_water() {
    std::vector<float> depths;
    depths.reserve(mesh_.vertices.size());
    for (const SurfaceMesh::Vertex& vertex : mesh_.vertices) {
      depths.push_back(layers_[read_nearest({vertex.x, vertex.y}, vertex.z)].water_depth);
    }
    std::vector<uint32_t> indices(depths.size(), kNone);
    for (const Face& face : faces_) {
      const uint32_t deepest =
          std::ranges::max(face.corners, {}, [&](auto k) { return depths[k]; });
      if (depths[deepest] <= 0) continue;
      const double level = mesh_.vertices[deepest].z + depths[deepest];
      for (const uint32_t corner : face.corners) {
        if (indices[corner] == kNone) {
          // Level water runs into a bank, which draws the shore, but never over lower dry ground.
          const SurfaceMesh::Vertex& ground = mesh_.vertices[corner];
          const double z =
              depths[corner] > 0 ? ground.z + depths[corner] : std::min(level, ground.z);
          indices[corner] = static_cast<uint32_t>(tile_.water.size());
          tile_.water.push_back({place(ground.x, ground.y, z), depths[corner]});
        }
        tile_.water_triangles.push_back(indices[corner]);
      }
    }
  }

  void add_zones() {
    const Box inner = box_.grown(-border_epsilon(spacing_));
    for (const Zone& zone : description_.zones) {
      const Box box = description_.bounds(zone);
      if (!box.touches(inner)) continue;
      tile_.finest_level = std::min(tile_.finest_level, zone.level);
      if (std::max(box.width(), box.height()) < 2 * spacing_) continue;
      add_outline({box.xmin, box.ymin, box.xmax, box.ymin});
      add_outline({box.xmin, box.ymax, box.xmax, box.ymax});
      add_outline({box.xmin, box.ymin, box.xmin, box.ymax});
      add_outline({box.xmax, box.ymin, box.xmax, box.ymax});
    }
    for (const PageEntry& page : terrain_.database().pages()) {
      const PageKey key = PageKey::unpack(page.key);
      const bool has_cuts = terrain_.database().cuts_of(page).bytes > 0;
      if ((page.sheets == 1 && !has_cuts) ||
          !description_.lattice.box(key.level, key.cells()).touches(inner))
        continue;
      tile_.layered = true;
      if (has_cuts)
        tile_.finest_level =
            std::min(tile_.finest_level, description_.lattice.level_for(kEdgeSpacing));
    }
  }

  /// Drapes the part of a zone's side that is in this tile over the top surface.
  void add_outline(const Box& side) {
    if (!side.touches(box_)) return;
    const Box part = overlap_of(side, box_);
    const int steps = static_cast<int>(std::ceil((part.width() + part.height()) / spacing_));
    SolidTile::Place last{0, 0, NAN};
    for (int step = 0; steps > 0 && step <= steps; ++step) {
      const Point p{part.xmin + part.width() * step / steps,
                    part.ymin + part.height() * step / steps};
      const size_t top = read_nearest(p, INFINITY);
      const SolidTile::Place next = place(p.x, p.y, layers_.count > 0 ? layers_[top].z : NAN);
      if (std::abs(next[2] - last[2]) < 2 * spacing_) {
        tile_.outlines.insert(tile_.outlines.end(), {last, next});
      }
      last = next;
    }
  }

  const OpenTerrain& terrain_;
  const TerrainDescription& description_;
  PageKey key_;
  double spacing_, lowest_ = INFINITY;
  Box square_, box_;  ///< The tile, and the part of it that the terrain covers.
  uf::Cursor cursor_;
  Layers layers_{};
  SurfaceMesh mesh_;
  std::vector<Face> faces_;
  std::unordered_map<uint64_t, uint32_t> shared_;
  SolidTile tile_;
};

}  // namespace

std::string SolidTile::bytes() const {
  std::vector<int32_t> header{finest_level, layered ? 1 : 0};
  for (const size_t size :
       {vertices.size(), triangles.size(), water.size(), water_triangles.size(), outlines.size()}) {
    header.push_back(static_cast<int32_t>(size));
  }
  return packed(header, vertices, triangles, water, water_triangles, outlines);
}

SolidTile build_solid_tile(const OpenTerrain& terrain, PageKey key) {
  return Builder(terrain, key).build();
}

}  // namespace underfoot::tool
