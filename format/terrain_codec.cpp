#include "format/terrain_codec.hpp"

#include <cmath>

#include "format/bytes.hpp"

namespace underfoot {

namespace {

constexpr double kMaxCoordinate = 1e12;

bool is_coordinate(double value) {
  return std::abs(value) <= kMaxCoordinate;
}

bool is_within_reach(const CellRect& rect) {
  return rect.x0 >= -kMaxCellsFromOrigin && rect.y0 >= -kMaxCellsFromOrigin &&
         rect.x1 <= kMaxCellsFromOrigin && rect.y1 <= kMaxCellsFromOrigin;
}

/// Whether `b` lies against that side of `a` and shares some length of it.
bool lies_against(const CellRect& a, Side side, const CellRect& b) {
  if (side == kTop || side == kBottom) {
    return (side == kTop ? b.y0 == a.y1 : b.y1 == a.y0) && b.x0 < a.x1 && b.x1 > a.x0;
  }
  return (side == kRight ? b.x0 == a.x1 : b.x1 == a.x0) && b.y0 < a.y1 && b.y1 > a.y0;
}

/// A list is empty, at the rim, or covers its edge from end to end in order.
void check_neighbours(const std::vector<Zone>& zones, const Zone& zone, Side side) {
  const auto& list = zone.neighbours[side];
  if (list.empty()) return;
  const bool along_x = side == kTop || side == kBottom;
  int32_t reached = along_x ? zone.rect.x0 : zone.rect.y0;
  for (size_t place = 0; place < list.size(); ++place) {
    require(list[place] < zones.size(), "an adjacency list names a zone that does not exist");
    const CellRect& rect = zones[list[place]].rect;
    const int32_t start = along_x ? rect.x0 : rect.y0;
    require(
        lies_against(zone.rect, side, rect) && (place == 0 ? start <= reached : start == reached),
        "an adjacency list does not follow its edge");
    reached = along_x ? rect.x1 : rect.y1;
  }
  require(reached >= (along_x ? zone.rect.x1 : zone.rect.y1),
          "an adjacency list does not cover its edge");
}

}  // namespace

std::vector<uint8_t> encode_space(const TerrainDescription& terrain, StoredHeights heights) {
  ByteWriter out;
  out.put(terrain.lattice.origin);
  out.put(terrain.lattice.base_spacing);
  out.put(terrain.frame_origin);
  out.put(int32_t{terrain.finest_level});
  out.put(terrain.surface);
  out.put(heights);
  out.put_text(terrain.crs);
  return out.take();
}

StoredHeights decode_space(std::span<const uint8_t> bytes, TerrainDescription& terrain) {
  ByteReader in(bytes);
  terrain.lattice.origin = in.get<Point>();
  terrain.lattice.base_spacing = in.get<double>();
  terrain.frame_origin = in.get<std::array<double, 3>>();
  terrain.finest_level = in.get<int32_t>();
  terrain.surface = in.get<SurfaceKind>();
  const auto heights = in.get<StoredHeights>();
  terrain.crs = in.get_text();
  in.expect_end();

  require(is_coordinate(terrain.lattice.origin.x) && is_coordinate(terrain.lattice.origin.y) &&
              std::all_of(terrain.frame_origin.begin(), terrain.frame_origin.end(), is_coordinate),
          "an origin is out of range");
  require(terrain.finest_level >= kMinLevel && terrain.finest_level <= kMaxLevel,
          "the finest level is out of range");
  const double finest = terrain.lattice.spacing(terrain.finest_level);
  require(finest >= 1e-9 && finest <= 1e9, "the spacing is out of range");
  require(terrain.surface == SurfaceKind::linear || terrain.surface == SurfaceKind::smooth,
          "the kind of surface is unknown");
  return heights;
}

std::vector<uint8_t> encode_zones(const std::vector<Zone>& zones) {
  ByteWriter out;
  out.put(static_cast<uint32_t>(zones.size()));
  for (const Zone& zone : zones) {
    out.put(int32_t{zone.level});
    out.put(zone.rect);
    out.put_text(zone.name);
    for (const auto& list : zone.neighbours) {
      out.put(static_cast<uint32_t>(list.size()));
      out.put_bytes(list.data(), list.size() * sizeof(uint32_t));
    }
  }
  return out.take();
}

std::vector<Zone> decode_zones(std::span<const uint8_t> bytes, int finest_level) {
  constexpr size_t kLeastZoneBytes = 40;
  ByteReader in(bytes);
  const uint32_t count = in.get_count(kLeastZoneBytes);
  require(count >= 1 && count <= kMaxZones, "the number of zones is out of range");
  std::vector<Zone> zones(count);
  for (Zone& zone : zones) {
    zone.level = in.get<int32_t>();
    zone.rect = in.get<CellRect>();
    zone.name = in.get_text();
    for (auto& list : zone.neighbours) {
      list.resize(in.get_count(sizeof(uint32_t)));
      for (uint32_t& id : list) id = in.get<uint32_t>();
    }
    require(zone.level >= finest_level && zone.level <= finest_level + kMaxLevelSpan,
            "a zone's level is out of range");
    require(!zone.rect.empty() && is_within_reach(zone.rect), "a zone's bounds are out of range");
  }
  in.expect_end();
  for (const Zone& zone : zones) {
    for (const Side side : {kTop, kBottom, kLeft, kRight}) check_neighbours(zones, zone, side);
  }
  return zones;
}

std::vector<uint8_t> encode_materials(const std::vector<Material>& materials) {
  ByteWriter out;
  out.put(static_cast<uint32_t>(materials.size()));
  for (const Material& material : materials) {
    out.put_text(material.name);
    if (material.name.empty()) continue;
    out.put(std::array{material.friction, material.friction_wet, material.rolling_resistance,
                       material.vegetation});
    const Soil& s = material.soil;
    out.put(std::array{s.n, s.kc, s.kphi, s.cohesion, s.friction_angle, s.shear_modulus});
  }
  return out.take();
}

std::vector<Material> decode_materials(std::span<const uint8_t> bytes) {
  ByteReader in(bytes);
  const uint32_t count = in.get_count(sizeof(uint32_t));
  require(count >= 1 && count <= kMaxMaterials, "the number of materials is out of range");
  std::vector<Material> materials(count);
  for (Material& material : materials) {
    material.name = in.get_text();
    if (material.name.empty()) continue;
    const auto v = in.get<std::array<float, 10>>();
    require(std::all_of(v.begin(), v.end(), [](float value) { return std::isfinite(value); }),
            "a material's value is not finite");
    material = {material.name, v[0], v[1], v[2], v[3], {v[4], v[5], v[6], v[7], v[8], v[9], {}}};
  }
  in.expect_end();
  return materials;
}

std::vector<uint8_t> encode_soil_layers(const std::vector<Material>& materials) {
  ByteWriter out;
  for (uint32_t id = 0; id < materials.size(); ++id) {
    if (materials[id].soil.layer == SoilLayer{}) continue;
    out.put(id);
    out.put(materials[id].soil.layer);
  }
  return out.take();
}

void decode_soil_layers(std::span<const uint8_t> bytes, std::vector<Material>& materials) {
  ByteReader in(bytes);
  for (size_t left = bytes.size() / (sizeof(uint32_t) + sizeof(SoilLayer)); left > 0; --left) {
    const auto id = in.get<uint32_t>();
    const auto layer = in.get<SoilLayer>();
    require(id < materials.size(), "it names a material that does not exist");
    require(layer.stiffness >= 1 && layer.stiffness <= 1e12F && layer.damping >= 0 &&
                layer.damping <= 1e9F && layer.depth >= 0 && layer.depth <= kMaxSoilDepth &&
                layer.wet_strength >= 0 && layer.wet_strength <= 10,
            "a soil's value is out of range");
    materials[id].soil.layer = layer;
  }
  in.expect_end();
}

std::vector<uint8_t> encode_provenance(const Provenance& provenance) {
  ByteWriter out;
  out.put(provenance.tolerance);
  out.put_text(provenance.layout);
  return out.take();
}

Provenance decode_provenance(std::span<const uint8_t> bytes) {
  ByteReader in(bytes);
  Provenance provenance{in.get<double>(), in.get_text()};
  in.expect_end();
  require(provenance.tolerance > 0 && is_coordinate(provenance.tolerance),
          "the tolerance is out of range");
  return provenance;
}

}  // namespace underfoot
