#include "compiler/derive/leaf_plan.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <numbers>

#include "compiler/derive/leaf_survey.hpp"
#include "format/leaf_codec.hpp"

namespace underfoot {

LeafGrid choose_grid(const Layout& layout, const TerrainDescription& plan, Reporter& reporter) {
  const CellRect extent = plan.extent();
  const int finest = plan.finest_level;
  const int wanted = layout.hazard_spacing ? plan.lattice.level_for(*layout.hazard_spacing) : 0;
  const auto grid_at = [&](int level) { return LeafGrid{level, extent.coarsened(level - finest)}; };
  LeafGrid grid = grid_at(std::clamp(wanted, finest, finest + kMaxLevelSpan));
  const bool is_finest = grid.level > wanted;
  const int fitting = grid.level;
  while (uint64_t{grid.tile_columns()} * grid.tile_rows() > kMaxLeafTiles) {
    grid = grid_at(grid.level + 1);
  }
  if (layout.hazard_spacing && (is_finest || grid.level > fitting)) {
    reporter.warn(fmt::format(
        "{}: the hazard tree's leaves are {:g} m, not {:g} m, because {}", layout.file.string(),
        plan.lattice.spacing(grid.level), *layout.hazard_spacing,
        grid.level > fitting ? "it can have at most 2^26 of them" : "no zone is finer"));
  }
  return grid;
}

double forecast_hazard_bytes(const Source& source, const Layout& layout,
                             const TerrainDescription& plan,
                             const SurfaceReader::PageSource& build_page, double mean_page_bytes) {
  // The tree's size is estimated from this many of its tiles.
  constexpr uint32_t kSampledTiles = 128;
  // A tile that spans more pages than this is slow to measure and small in comparison with them, so
  // it gets a fixed estimate.
  constexpr size_t kMostParts = 12;
  // The parts' header and directory, and the usual size of the rivers for each leaf.
  constexpr double kFrameBytes = 136, kRiverBytes = 0.15;
  if (!layout.hazards) return 0;
  Reporter silent;
  const LeafGrid grid = choose_grid(layout, plan, silent);
  const std::vector<ZoneNode> index = build_zone_index(plan.zones);
  const LeafSurvey survey(cover_sampler(source, plan), {plan, index, grid, build_page});
  const uint32_t count = std::min(grid.tiles(), kSampledTiles);
  std::atomic<uint64_t> bytes{0};
  tbb::parallel_for(0U, count, [&](uint32_t k) {
    const double place = std::fmod(k * std::numbers::phi, 1.0);
    const uint32_t first = k * grid.tiles() / count, end = (k + 1) * grid.tiles() / count;
    const uint32_t tile = first + static_cast<uint32_t>(place * (end - first));
    if (survey.has_more_parts(tile, kMostParts)) {
      bytes +=
          std::llround(2 * mean_page_bytes * cells_of_tile(grid, tile).area() / kLeavesPerTile);
      return;
    }
    const auto leaves = survey.measure(tile, *std::make_unique<TileCorners>());
    bytes += sizeof(uint32_t) + (leaves ? compress_leaves(*leaves).size() : 0);
  });
  const bool may_have_rivers = layout.drainage || !layout.rivers.empty();
  // Rivers cost by the leaves near them. Their share of a large terrain is small.
  const double near_rivers = std::min({double(grid.cells.area()), double(plan.count_posts()), 5e6});
  return kFrameBytes + (may_have_rivers ? kRiverBytes * near_rivers : 0) +
         static_cast<double>(bytes) * grid.tiles() / count;
}

}  // namespace underfoot
