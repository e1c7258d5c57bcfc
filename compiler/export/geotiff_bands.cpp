// The top surface as the bands of a GeoTIFF.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text/words.hpp"
#include "compiler/export/export_area.hpp"
#include "compiler/export/formats.hpp"
#include "compiler/readback/raster_files.hpp"

namespace underfoot {
namespace {

constexpr double kMaxTiffPixels = 0x1p33;

/// Reads the array `member` of a TopReading. `value_of` turns each element into the band's value.
template <class Value, class Convert = std::identity>
WindowFiller filler_of(const OpenTerrain& terrain, std::span<Value> TopReading::*member,
                       Convert value_of = {}) {
  return [&terrain, member, value_of](int, int, const RasterGrid& window, std::span<float> out) {
    std::vector<Value> values(out.size());
    TopReading reading;
    reading.*member = values;
    terrain.read_top(window, out, reading);
    for (size_t k = 0; k < out.size(); ++k) {
      if (!std::isnan(out[k])) out[k] = static_cast<float>(value_of(values[k]));
    }
  };
}

std::vector<RasterBand> every_band(const ExportJob& job) {
  const OpenTerrain& terrain = job.terrain;
  const auto heights = [&job](int, int, const RasterGrid& window, std::span<float> out) {
    job.terrain.read_top(window, out, {.datum = job.origin().z});
  };
  RasterBand material{"material", filler_of(terrain, &TopReading::materials), ""};
  const std::vector<Material>& materials = terrain.description().materials;
  for (size_t id = 0; id < materials.size(); ++id) {
    if (materials[id].name.empty()) continue;
    material.tags.emplace_back(fmt::format("MATERIAL_{}", id), materials[id].name);
  }
  const auto is_burned = [](uint8_t overlay) { return (overlay & UF_BURNED) != 0; };
  return {{"height", heights},
          material,
          {"friction", filler_of(terrain, &TopReading::frictions), ""},
          {"slope", filler_of(terrain, &TopReading::slopes), "degree"},
          {"water_depth", filler_of(terrain, &TopReading::water_depths)},
          {"burned", filler_of(terrain, &TopReading::overlays, is_burned), ""}};
}

std::vector<RasterBand> chosen_bands(const ExportJob& job) {
  using Names = std::vector<std::string>;
  const Names usual = job.options.has_events() ? Names{"water_depth", "burned"} : Names{"height"};
  const std::vector<RasterBand> all = every_band(job);
  std::vector<RasterBand> bands;
  for (const std::string& name : job.options.bands.empty() ? usual : job.options.bands) {
    const auto found = std::ranges::find(all, name, &RasterBand::name);
    if (found == all.end()) {
      std::string known;
      for (const RasterBand& band : all) known += (known.empty() ? "" : ", ") + band.name;
      throw Error(
          fmt::format("--bands: there is no band {}; choose from {}", excerpt(name), known));
    }
    bands.push_back(*found);
  }
  return bands;
}

}  // namespace

ExportResult export_geotiff(const ExportJob& job) {
  const std::vector<RasterBand> bands = chosen_bands(job);
  const auto posts = static_cast<double>(job.terrain.description().count_posts());
  const RasterGrid grid =
      ExportArea(job).grid(std::max(kUsualPixels, 1.01 * posts), kMaxTiffPixels);

  // The bands are read in the database's coordinates, and placed in the export's.
  RasterGrid placed = grid;
  placed.north_west = job.in_frame(grid.north_west);
  std::vector<RasterBand> moved = bands;
  for (size_t k = 0; k < bands.size(); ++k) {
    moved[k].fill = [&, k](int column, int row, const RasterGrid& part, std::span<float> out) {
      bands[k].fill(column, row, grid.window(column, row, part.columns, part.rows), out);
    };
  }
  write_geotiff(job.output, placed, job.crs(), moved, job.reporter);
  return {placed.bounds(), grid.spacing, grid.columns, grid.rows, grid.row_spacing()};
}

}  // namespace underfoot
