#include "layout-tool/server/inspect/probes.hpp"

#include <cmath>
#include <numbers>
#include <optional>

namespace underfoot::tool {
namespace {

Json brief_of(const TerrainDescription& terrain, uint32_t id) {
  const Zone& zone = terrain.zones[id];
  return Json::object({{"id", id},
                       {"name", zone.name},
                       {"bounds", terrain.bounds(zone)},
                       {"spacing", terrain.lattice.spacing(zone.level)}});
}

Json describe_zone(const TerrainDescription& terrain, uint32_t id) {
  constexpr std::array<const char*, 4> kSides{"top", "bottom", "left", "right"};
  Json zone = brief_of(terrain, id);
  for (const Side side : {kTop, kBottom, kLeft, kRight}) {
    Json list = Json::array();
    for (const uint32_t other : terrain.zones[id].neighbours[side]) {
      list.push(brief_of(terrain, other));
    }
    zone.set(kSides[side], std::move(list));
  }
  return zone;
}

Layers exact_layers(const OpenTerrain& terrain, uf::Cursor& cursor, Point p) {
  Layers layers{};
  layers.read(cursor, p);
  if (layers.damaged) terrain.refuse_damage(p);
  return layers;
}

Columns columns_of(const Source* source, std::span<const Point> points) {
  Columns columns;
  if (source != nullptr) source->sample(points, columns);
  while (columns.size() < points.size()) columns.close_column();
  return columns;
}

std::optional<double> nearest_height(std::span<const Surface> column, double z) {
  if (column.empty()) return {};
  return std::ranges::min(column, {}, [z](const Surface& s) { return std::abs(s.z - z); }).z;
}

}  // namespace

Json describe_terrain(const OpenTerrain& terrain) {
  const TerrainDescription& description = terrain.description();
  const Database& database = terrain.database();
  return Json::object({{"content_hash", database.content_hash()},
                       {"bounds", description.bounds()},
                       {"origin", description.lattice.origin},
                       {"base_spacing", description.lattice.base_spacing},
                       {"lowest", database.lowest()},
                       {"highest", database.highest()},
                       {"zones", uint64_t{description.zones.size()}},
                       {"pages", uint64_t{database.pages().size()}},
                       {"bytes", database.file_bytes()}});
}

Json probe(const OpenTerrain& terrain, const Source* source, Point p) {
  const TerrainDescription& description = terrain.description();
  uf::Cursor cursor = terrain.cursor();
  const Layers layers = exact_layers(terrain, cursor, p);
  const Columns columns = columns_of(source, {&p, 1});
  Json surfaces = Json::array();
  for (size_t k = 0; k < layers.count; ++k) {
    const uf_sample& sample = layers[k];
    const double slope = std::atan2(std::hypot(sample.nx, sample.ny), sample.nz);
    surfaces.push(Json::object({{"z", sample.z},
                                {"source_z", nearest_height(columns[0], sample.z)},
                                {"slope_deg", slope * 180 / std::numbers::pi},
                                {"material", description.materials.at(sample.material).name},
                                {"friction", sample.friction},
                                {"water_depth", sample.water_depth},
                                {"burned", (sample.overlay & UF_BURNED) != 0},
                                {"patched", (sample.overlay & UF_PATCHED) != 0},
                                {"deformed", (sample.overlay & UF_DEFORMED) != 0},
                                {"filled", (sample.status & UF_FILLED) != 0}}));
  }
  const bool in_a_zone = description.bounds().contains(p);
  return Json::object(
      {{"surfaces", surfaces},
       {"zone", in_a_zone ? describe_zone(description, terrain.zone_at(p)) : Json()}});
}

Json profile(const OpenTerrain& terrain, const Source* source, Point from, Point to, int samples) {
  std::vector<Point> points;
  points.reserve(samples);
  for (int n = 0; n < samples; ++n) {
    const double t = n / (samples - 1.0);
    points.push_back({std::lerp(from.x, to.x, t), std::lerp(from.y, to.y, t)});
  }
  const Columns columns = columns_of(source, points);
  uf::Cursor cursor = terrain.cursor();
  Json compiled = Json::array(), original = Json::array(), water = Json::array();
  for (int n = 0; n < samples; ++n) {
    const Layers layers = exact_layers(terrain, cursor, points[n]);
    Json heights = Json::array(), source_heights = Json::array(), wet = Json::array();
    for (size_t k = 0; k < layers.count; ++k) heights.push(layers[k].z);
    for (const Surface& surface : columns[n]) source_heights.push(surface.z);
    for (size_t k = 0; k < layers.count; ++k) {
      if (layers[k].water_depth <= 0) continue;
      wet.push(layers[k].z + layers[k].water_depth);
      break;
    }
    compiled.push(std::move(heights));
    original.push(std::move(source_heights));
    water.push(std::move(wet));
  }
  return Json::object({{"compiled", compiled}, {"source", original}, {"water", water}});
}

}  // namespace underfoot::tool
