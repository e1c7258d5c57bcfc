#include "layout-tool/server/inspect/probes.hpp"

#include <cmath>
#include <numbers>
#include <optional>

#include "layout-tool/server/inspect/comparison.hpp"
#include "layout-tool/server/inspect/edges.hpp"
#include "layout-tool/server/inspect/solid_tile.hpp"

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

std::vector<double> heights_in(const Layers& layers) {
  std::vector<double> heights(layers.count);
  for (size_t k = 0; k < layers.count; ++k) heights[k] = layers[k].z;
  return heights;
}

/// Those of the source, lowest first.
std::vector<double> source_heights(const Comparison& comparison) {
  std::vector<double> heights = comparison.missing;
  for (const std::optional<double>& z : comparison.paired) {
    if (z) heights.push_back(*z);
  }
  std::ranges::sort(heights);
  return heights;
}

Json water_over(const Layers& layers) {
  for (size_t k = 0; k < layers.count; ++k) {
    if (layers[k].water_depth > 0) return layers[k].z + layers[k].water_depth;
  }
  return {};
}

}  // namespace

Json describe_terrain(const OpenTerrain& terrain) {
  const TerrainDescription& description = terrain.description();
  const Database& database = terrain.database();
  return Json::object({{"content_hash", database.content_hash()},
                       {"bounds", description.bounds()},
                       {"origin", description.lattice.origin},
                       {"base_spacing", description.lattice.base_spacing},
                       {"finest_tile_level", finest_tile_level(description)},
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
  const Comparison comparison = source != nullptr
                                    ? compare(*source, {&p, 1}, {heights_in(layers)}).front()
                                    : pair_levels(heights_in(layers), {});
  Json surfaces = Json::array();
  for (size_t k = 0; k < layers.count; ++k) {
    const uf_sample& sample = layers[k];
    const double slope = std::atan2(std::hypot(sample.nx, sample.ny), sample.nz);
    surfaces.push(Json::object({{"z", sample.z},
                                {"source_z", comparison.paired[k]},
                                {"slope_deg", slope * 180 / std::numbers::pi},
                                {"material", description.materials.at(sample.material).name},
                                {"friction", sample.friction},
                                {"water_depth", sample.water_depth},
                                {"error", sample.error},
                                {"burned", (sample.overlay & UF_BURNED) != 0},
                                {"patched", (sample.overlay & UF_PATCHED) != 0},
                                {"deformed", (sample.overlay & UF_DEFORMED) != 0},
                                {"filled", (sample.status & UF_FILLED) != 0}}));
  }
  const bool in_a_zone = description.bounds().contains(p);
  return Json::object(
      {{"surfaces", surfaces},
       {"compared", source != nullptr},
       {"missing", Json::array_of(comparison.missing)},
       {"on_edge", comparison.on_edge},
       {"zone", in_a_zone ? describe_zone(description, terrain.zone_at(p)) : Json()}});
}

Json profile(const OpenTerrain& terrain, const Source* source, Point from, Point to, int samples) {
  constexpr size_t kMostEdges = 2000;
  const double beside = kBesideLine / std::hypot(to.x - from.x, to.y - from.y);
  std::vector<double> edges = edges_along(terrain, from, to);
  std::vector<double> steps;
  if (source != nullptr) steps = steps_along(*source, from, to);
  const bool has_all_edges = std::max(edges.size(), steps.size()) <= kMostEdges;
  if (!has_all_edges) edges.clear(), steps.clear();

  // The samples next to an edge are its own two, so each lies on its side for certain.
  std::vector<double> shares;
  const auto add_unless_at_an_edge = [&](double share) {
    const auto next = std::ranges::lower_bound(edges, share - beside);
    if (next == edges.end() || *next > share + beside) shares.push_back(share);
  };
  for (int n = 0; n < samples; ++n) add_unless_at_an_edge(n / (samples - 1.0));
  for (const double step : steps) {
    for (const double side : {-beside, beside}) add_unless_at_an_edge(step + side);
  }
  for (const double edge : edges) shares.insert(shares.end(), {edge - beside, edge + beside});
  std::ranges::sort(shares);

  uf::Cursor cursor = terrain.cursor();
  std::vector<Point> points;
  std::vector<std::vector<double>> heights;
  Json compiled = Json::array(), water = Json::array();
  for (const double share : shares) {
    const Layers layers =
        exact_layers(terrain, cursor, points.emplace_back(along(from, to, share)));
    compiled.push(Json::array_of(heights.emplace_back(heights_in(layers))));
    water.push(water_over(layers));
  }
  Json original = Json::array(), paired = Json::array();
  if (source != nullptr) {
    for (const Comparison& comparison : compare(*source, points, heights)) {
      original.push(Json::array_of(source_heights(comparison)));
      paired.push(Json::array_of(comparison.paired));
    }
  }
  return Json::object({{"shares", Json::array_of(shares)},
                       {"edges", has_all_edges ? Json::array_of(edges) : Json()},
                       {"compiled", compiled},
                       {"water", water},
                       {"source", original},
                       {"paired", paired}});
}

}  // namespace underfoot::tool
