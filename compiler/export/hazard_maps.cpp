#include "compiler/export/hazard_maps.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <array>
#include <atomic>
#include <cmath>
#include <vector>

#include "base/error.hpp"

namespace underfoot {
namespace {

constexpr std::array<Colour, 4> kWaterTints{
    {{120, 215, 240}, {50, 150, 230}, {20, 80, 190}, {15, 30, 110}}};
constexpr Colour kEmber{150, 45, 15};

/// The top surface at each pixel.
struct Pixels {
  std::vector<float> heights, depths;
  std::vector<uint8_t> overlays;

  Pixels(const OpenTerrain& terrain, const RasterGrid& grid)
      : heights(grid.pixels()), depths(grid.pixels()), overlays(grid.pixels()) {
    terrain.read_top(grid, heights, {.water_depths = depths, .overlays = overlays});
  }
  bool burned(size_t k) const { return (overlays[k] & UF_BURNED) != 0; }
};

/// The tints stand for 0, 1, 4 and 9 m.
Colour water_tint(double depth) {
  return ramp(kWaterTints, std::min(1.0, std::sqrt(depth) / 3));
}

/// A server's answers may be coarse or change during the export, so its events are copied here.
void copy_events(const std::string& name, const OpenTerrain& terrain) {
  const uf::Terrain server = uf::Terrain::attach(name);
  if (server.info().content_hash != terrain.database().content_hash()) {
    throw Error(fmt::format("{}: is not the terrain that {} serves; name that one",
                            terrain.database().path().string(), name));
  }
  const uint32_t last = server.generation();
  for (uint32_t generation = 1; generation <= last; ++generation) {
    auto event = uf::sized<uf_event>();
    uf::check(uf_event_get(server.get(), generation, &event, nullptr));
    terrain.handle().apply(event);
  }
}

}  // namespace

uf_hazards apply_events(const OpenTerrain& terrain, const ExportOptions& options) {
  try {
    if (options.events.empty()) {
      copy_events(options.server, terrain);
    } else {
      terrain.handle().load_events(options.events);
      terrain.handle().advance(options.time.value_or(INFINITY));
    }
    return terrain.handle().hazards();
  } catch (const uf::Error& error) {
    throw Error(static_cast<Fault>(error.code()), error.what());
  }
}

void draw_hazards(Image& image, const OpenTerrain& terrain, const RasterGrid& grid) {
  constexpr int kRows = 32;
  std::atomic<bool> any_water = false, any_burned = false;
  tbb::parallel_for(0, grid.rows, kRows, [&](int row) {
    const Pixels pixels(terrain, grid.window(0, row, grid.columns, kRows));
    bool water = false, burned = false;
    for (size_t k = 0; k < pixels.depths.size(); ++k) {
      if (std::isnan(pixels.heights[k])) continue;
      Colour& pixel = image.pixels[grid.index(0, row) + k];
      if (pixels.burned(k)) pixel = mix(pixel, kEmber, 0.65), burned = true;
      if (pixels.depths[k] > 0) pixel = mix(pixel, water_tint(pixels.depths[k]), 0.9), water = true;
    }
    if (water) any_water = true;
    if (burned) any_burned = true;
  });
  std::vector<LegendEntry> legend;
  if (any_water) {
    for (const double depth : {0.1, 1.0, 4.0, 9.0}) {
      legend.push_back({water_tint(depth), fmt::format("{:g} m deep", depth)});
    }
  }
  if (any_burned) legend.push_back({kEmber, "burned"});
  if (!legend.empty()) draw_legend(image, legend);
}

}  // namespace underfoot
