#include "compiler/verify/correlation.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "compiler/geo/snapping.hpp"
#include "compiler/verify/in_order.hpp"
#include "compiler/verify/piece_comparison.hpp"
#include "compiler/verify/pieces.hpp"

namespace underfoot {
namespace {

constexpr size_t kWorstPlaces = 10;
/// Worst places lie at least this many of the map's pixels apart.
constexpr double kPixelsApart = 8;

/// The finest level with at most `side` cells across `box`, whose cells can all be numbered.
int level_across(const Lattice& lattice, const Box& box, double side) {
  const double reach = std::max({lattice.origin.x - box.xmin, box.xmax - lattice.origin.x,
                                 lattice.origin.y - box.ymin, box.ymax - lattice.origin.y});
  const double spacing = std::max(std::max(box.width(), box.height()) / side, reach / 0x1p28);
  return static_cast<int>(std::ceil(std::log2(spacing / lattice.base_spacing) - 1e-9));
}

ErrorMap empty_map(const TerrainDescription& terrain, int level) {
  const CellRect cells = cells_over(terrain.lattice, level, terrain.bounds());
  const RasterGrid grid{terrain.lattice.post(level, cells.x0 + 0.5, cells.y1 - 0.5),
                        terrain.lattice.spacing(level), cells.x1 - cells.x0, cells.y1 - cells.y0};
  return {grid, std::vector<float>(grid.pixels(), NAN), std::vector<float>(grid.pixels(), NAN)};
}

/// The sources' ground that lies beyond the database's bounds, where every surface is missing.
void add_ground_beyond(const OpenTerrain& terrain, BuildInput input,
                       std::vector<SampledArea>& areas) {
  constexpr double kNarrowest = 0.001;
  const Box has = terrain.description().bounds();
  for (const Source* part : input.source.parts()) {
    const Box b = part->bounds();
    const double west = std::max(b.xmin, has.xmin), east = std::min(b.xmax, has.xmax);
    for (const Box& strip : {Box{b.xmin, b.ymin, std::min(b.xmax, has.xmin), b.ymax},
                             Box{std::max(b.xmin, has.xmax), b.ymin, b.xmax, b.ymax},
                             Box{west, b.ymin, east, std::min(b.ymax, has.ymin)},
                             Box{west, std::max(b.ymin, has.ymax), east, b.ymax}}) {
      if (strip.width() < kNarrowest || strip.height() < kNarrowest) continue;
      areas.push_back({strip, level_across(terrain.description().lattice, strip, 128),
                       terrain.zone_at({strip.xmin, strip.ymin})});
    }
  }
}

/// Keeps the worst places that have no worse one near them.
void thin(std::vector<WorstPlace>& places, double apart, size_t most) {
  std::stable_sort(places.begin(), places.end(),
                   [](const WorstPlace& a, const WorstPlace& b) { return a.is_worse_than(b); });
  std::vector<WorstPlace> kept;
  for (const WorstPlace& place : places) {
    const auto is_near = [&](const WorstPlace& worse) {
      return std::hypot(worse.at.x - place.at.x, worse.at.y - place.at.y) < apart;
    };
    if (kept.size() < most && std::none_of(kept.begin(), kept.end(), is_near))
      kept.push_back(place);
  }
  places = std::move(kept);
}

double percentile(const std::map<int, double>& area_by_bin, const ErrorStatistics& errors,
                  double share) {
  double area = 0;
  for (const auto& [bin, part] : area_by_bin) {
    area += part;
    if (area >= share * errors.area) return std::min(PieceErrors::top_of(bin), errors.max);
  }
  return errors.max;
}

}  // namespace

void ErrorStatistics::merge(const ErrorStatistics& other) {
  samples += other.samples;
  over_tolerance += other.over_tolerance;
  max = std::max(max, other.max);
  area += other.area;
  squares += other.squares;
}

Correlation correlate(const OpenTerrain& terrain, BuildInput input, Tolerances tolerances,
                      int map_side, Reporter& reporter) {
  const TerrainDescription& description = terrain.description();
  const int map_level = level_across(description.lattice, description.bounds(), map_side);
  Correlation all;
  all.tolerance = tolerances.on_posts;
  all.zones.resize(description.zones.size());
  all.map = empty_map(description, map_level);

  std::vector<SampledArea> areas;
  for (const Piece& piece : pieces_of(description, map_level)) {
    areas.push_back({piece.box(description), piece.square.level, piece.zone});
  }
  add_ground_beyond(terrain, input, areas);
  const Comparison comparison{terrain, input, tolerances, all.map.grid};
  const double apart = kPixelsApart * all.map.grid.spacing;
  std::map<int, double> area_by_bin;
  const auto merge = [&](const PieceErrors& piece) {
    all.errors.merge(piece.errors);
    all.zones[piece.zone].merge(piece.errors);
    all.layers.merge(piece.layers);
    for (const auto& [bin, area] : piece.area_by_bin) area_by_bin[bin] += area;
    all.step_area += piece.step_area;
    for (size_t k = 0; k < all.departures.size(); ++k) all.departures[k].merge(piece.departures[k]);
    for (const auto& [index, error, at_step] : piece.pixels) {
      all.map.errors[index] = std::fmax(all.map.errors[index], error);
      all.map.at_steps[index] = std::fmax(all.map.at_steps[index], at_step);
    }
    all.worst.insert(all.worst.end(), piece.worst.begin(), piece.worst.end());
    if (all.worst.size() > 400 * kWorstPlaces) thin(all.worst, apart, 10 * kWorstPlaces);
  };
  merge_in_order(
      areas.size(), reporter, "comparing", [&](size_t k) { return comparison.compare(areas[k]); },
      merge);
  thin(all.worst, apart, kWorstPlaces);
  all.p99 = percentile(area_by_bin, all.errors, 0.99);
  return all;
}

}  // namespace underfoot
