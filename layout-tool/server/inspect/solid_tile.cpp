#include "layout-tool/server/inspect/solid_tile.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "compiler/geo/hull.hpp"
#include "compiler/readback/relief.hpp"
#include "compiler/readback/stored_faces.hpp"
#include "layout-tool/server/inspect/edges.hpp"
#include "layout-tool/server/inspect/packing.hpp"
#include "layout-tool/server/inspect/tile_mesh.hpp"

namespace underfoot::tool {
namespace {

static_assert(sizeof(SolidTile::Vertex) == 20);

/// In metres. A ray meets the side of a step in a deck up to this height, and no higher one.
constexpr double kHighestDeckStep = 0.5;
/// The most that a tile follows of cut cells, which is some 50,000 pieces.
constexpr double kMostCutBytes = 2 << 20;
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
        cursor_(terrain.cursor()),
        cuts_(terrain) {}

  SolidTile build() {
    if (box_.width() < border_epsilon(spacing_) || box_.height() < border_epsilon(spacing_))
      return {};
    const int finest = choose_finest_cuts();
    mesh_ = build_tile_mesh(terrain_, cuts_, box_, key_.level, finest);
    for (const SurfaceMesh::Vertex& vertex : mesh_.vertices) lowest_ = std::min(lowest_, vertex.z);
    for (const TileMesh::Face& face : mesh_.faces) add_face(face);
    add_walls();
    add_stored_faces(finest);
    if (terrain_.handle().generation() > 0) add_water();
    add_zones();
    return std::move(tile_);
  }

 private:
  struct Face : TileMesh::Face {
    SolidTile::Vertex look;  ///< All but its place and normal.
    bool is_lowest;
  };

  /// The level of the finest cut cells that the tile follows. Notes what it leaves to finer tiles.
  int choose_finest_cuts() {
    const int finest = key_.level - 1;
    double bytes = 0;
    for (const PageEntry& page : terrain_.database().pages()) {
      const PageKey key = PageKey::unpack(page.key);
      if (!overlap(description_.lattice.box(key.level, key.cells()), box_)) continue;
      const uint32_t own = terrain_.database().cuts_of(page).bytes;
      if (key.level >= finest) bytes += std::ldexp(own, 2 * std::min(0, key_.level - key.level));
      if (own > 0 ? key.level < finest : page.sheets > 1 && key.level < key_.level) {
        tile_.has_finer_edges = true;
      }
    }
    if (bytes <= kMostCutBytes || key_.level <= finest_tile_level(description_)) return finest;
    tile_.finest_level = finest;
    tile_.has_finer_edges = true;
    return kMaxLevel;
  }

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

  void add_face(const TileMesh::Face& face) {
    const auto& [corners, material, middle, is_piece] = face;
    double z = 0;
    for (const uint32_t corner : corners) z += mesh_.vertices[corner].z / 3;
    const size_t k = read_nearest(middle, z);
    const Colour colour = material_colour(material);
    const int flags = ((layers_[k].overlay & UF_BURNED) != 0 ? SolidTile::kBurned : 0) |
                      ((layers_[k].overlay & UF_PATCHED) != 0 ? SolidTile::kPatched : 0) |
                      (k + 1 < layers_.count ? SolidTile::kCovered : 0);
    const auto level = static_cast<int8_t>(description_.zones[terrain_.zone_at(middle)].level);
    const SolidTile::Vertex look{
        {}, {}, static_cast<uint8_t>(flags), {colour.r, colour.g, colour.b}, level};
    faces_.push_back({face, look, k == 0});

    // Faces share a vertex only if they look alike, so that materials are never blended.
    const uint32_t kind = uint32_t{material} << 16 | flags << 8 | (level - kMinLevel);
    for (const uint32_t corner : corners) {
      const auto [entry, is_new] =
          shared_.try_emplace(pair_of(corner, kind), tile_.vertices.size());
      if (is_new) tile_.vertices.push_back(vertex_at(corner, look));
      tile_.triangles.push_back(entry->second);
    }
  }

  /// Under each side that no other face runs back along. The lowest surface is solid, so it needs
  /// one where it goes on as a deck too.
  void add_walls() {
    std::map<std::array<int64_t, 3>, uint32_t> known;
    std::vector<uint32_t> places;
    for (const auto& [x, y, z, normal] : mesh_.vertices) {
      const std::array<int64_t, 3> at{std::llround(x * 1e4), std::llround(y * 1e4),
                                      std::llround(z * 1e3)};
      places.push_back(known.try_emplace(at, known.size()).first->second);
    }
    std::unordered_map<uint64_t, bool> is_lowest;
    for (const Face& face : faces_) {
      for (int n = 0; n < 3; ++n) {
        is_lowest[pair_of(places[face.corners[n]], places[face.corners[(n + 1) % 3]])] |=
            face.is_lowest;
      }
    }
    for (const Face& face : faces_) {
      for (int n = 0; n < 3; ++n) {
        const uint32_t from = face.corners[n], to = face.corners[(n + 1) % 3];
        const auto back = is_lowest.find(pair_of(places[to], places[from]));
        if (back == is_lowest.end() || (face.is_lowest && !back->second)) {
          add_walls_under(face, from, to);
        }
      }
    }
  }

  /// One for each piece that lies beyond the side.
  void add_walls_under(const Face& face, uint32_t from, uint32_t to) {
    const auto &first = mesh_.vertices[from], &last = mesh_.vertices[to];
    const Vec3 a{first.x, first.y, first.z}, b{last.x, last.y, last.z};
    const double length = std::hypot(b.x - a.x, b.y - a.y);
    const Point out{(b.y - a.y) / length, (a.x - b.x) / length};
    const double reach = face.is_piece ? 10 * kBesideLine : spacing_ / 2;
    const auto beyond = [&](const Vec3& p) {
      return Point{p.x + out.x * reach, p.y + out.y * reach};
    };
    const std::vector<double> shares =
        face.is_piece ? cuts_.crossings(beyond(a), beyond(b)) : std::vector<double>{0, 1};
    for (size_t k = 1; k < shares.size(); ++k) {
      const Vec3 middle = along(a, b, (shares[k - 1] + shares[k]) / 2);
      const std::optional<Foot> foot =
          foot_of(face, beyond(middle), middle.z, kLeastStep + 2 * reach);
      if (!foot || (shares[k] - shares[k - 1]) * length < kBesideLine) continue;
      SolidTile::Vertex look = vertex_at(from, face.look);
      if (foot->is_wall) {
        look.flags = SolidTile::kWall;
        look.normal = {static_cast<int8_t>(127 * out.x), static_cast<int8_t>(127 * out.y), 0};
      }
      const Vec3 start = along(a, b, shares[k - 1]), end = along(a, b, shares[k]);
      const auto under = [&](const Vec3& p) {
        return Vec3{p.x, p.y, foot->is_level ? foot->z : p.z + foot->z - middle.z};
      };
      add_polygon({start, under(start), under(end), end}, look);
    }
  }

  struct Foot {
    double z;
    bool is_level;  ///< Else it slopes as the side does.
    bool is_wall;   ///< Else it only hides a crack, and looks like the ground.
  };

  /// How far down a face's side reaches, where it is at `z` and has the point `beyond` beside it.
  std::optional<Foot> foot_of(const Face& face, Point beyond, double z, double least_step) {
    layers_.read(cursor_, beyond);
    if (face.is_lowest) {
      const Box all = description_.bounds();
      const double floor = std::min(lowest_, terrain_.database().lowest()) -
                           kPlinth * std::max(all.width(), all.height());
      if (layers_.count == 0) return Foot{floor, true, true};
      const bool is_step = layers_[0].z < z - least_step;
      // The pieces of one tile leave hardly a crack, and a deep side would show through a wall.
      if (!is_step && face.is_piece && square_.contains(beyond)) {
        return Foot{z - spacing_ / 16, false, false};
      }
      return Foot{std::max(floor, std::min(lowest_, layers_[0].z) - 2 * spacing_), true, is_step};
    }
    for (size_t k = layers_.count; k-- > 0;) {
      if (layers_[k].z > z + least_step) continue;
      const double step = z - layers_[k].z;
      if (step > least_step && step <= kHighestDeckStep) return Foot{layers_[k].z, false, true};
      break;
    }
    return {};
  }

  void add_polygon(const std::vector<Vec3>& corners, SolidTile::Vertex look) {
    const auto first = static_cast<uint32_t>(tile_.vertices.size());
    for (const Vec3& corner : corners) {
      look.at = place(corner.x, corner.y, corner.z);
      tile_.vertices.push_back(look);
    }
    for (uint32_t k = first + 2; k < tile_.vertices.size(); ++k) {
      tile_.triangles.insert(tile_.triangles.end(), {first, k - 1, k});
    }
  }

  /// The walls and undersides of meshes, but for those that are drawn as surfaces.
  void add_stored_faces(int finest) {
    const auto add = [&](const std::vector<Vec3>& corners, const CutFace& face) {
      const Vec3 front = cross(corners[1] - corners[0], corners[2] - corners[0]);
      const bool is_steep = (face.flags & CutFace::kSteep) != 0;
      if (front == Vec3{} || (!is_steep && front.z > 0)) return;
      const Vec3 middle = middle_of(corners);
      const size_t on_surfaces = std::ranges::count_if(corners, [&](const Vec3& corner) {
        const Vec3 p = along(corner, middle, 0.2);
        const StoredSurface* surface = nearest_to(cuts_.surfaces_at(p.plan()), p.z);
        return surface != nullptr && std::abs(surface->z - p.z) < kLeastStep;
      });
      if (on_surfaces >= (is_steep ? corners.size() : 1)) return;
      const double scale = 127 / std::sqrt(dot(front, front));
      add_polygon(corners,
                  {{},
                   {int8_t(front.x * scale), int8_t(front.y * scale), int8_t(front.z * scale)},
                   SolidTile::kWall,
                   {},
                   static_cast<int8_t>(key_.level)});
    };
    for_each_stored_face(terrain_.database(), box_, finest, add);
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
  CutCells cuts_;
  Layers layers_{};
  TileMesh mesh_;
  std::vector<Face> faces_;
  std::unordered_map<uint64_t, uint32_t> shared_;
  SolidTile tile_;
};

}  // namespace

std::string SolidTile::bytes() const {
  std::vector<int32_t> header{finest_level, has_finer_edges ? 1 : 0};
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
