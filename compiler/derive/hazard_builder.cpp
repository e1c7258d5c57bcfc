#include "compiler/derive/hazard_builder.hpp"

#include <mutex>

#include "compiler/derive/decks.hpp"
#include "compiler/derive/leaf_plan.hpp"
#include "compiler/derive/leaf_survey.hpp"
#include "compiler/derive/rivers.hpp"
#include "format/hazard_parts.hpp"
#include "format/leaf_codec.hpp"

namespace underfoot {
namespace {

using StoredTiles = std::vector<std::vector<uint8_t>>;

void for_each_tile(uint32_t count, Reporter& reporter, const std::function<void(uint32_t)>& work) {
  constexpr uint32_t kBatch = 1024;
  for (uint32_t done = 0; done < count; done += kBatch) {
    reporter.progress("Measuring the hazard tree", done, count);
    tbb::parallel_for(done, std::min(count, done + kBatch), work);
  }
  reporter.progress("Measuring the hazard tree", count, count);
}

void add_river_flags(const LeafGrid& grid, std::span<const RiverLeaf> rivers, StoredTiles& tiles) {
  std::vector<std::vector<uint16_t>> places(grid.tiles());
  for (const auto& [at, low] : rivers) {
    places[grid.tile_of(at)].push_back(at.y % kLeafTileSide * kLeafTileSide + at.x % kLeafTileSide);
  }
  tbb::parallel_for(0U, grid.tiles(), [&](uint32_t tile) {
    if (places[tile].empty()) return;
    const auto leaves = std::make_unique<LeafTile>();
    decompress_leaves(tiles[tile], *leaves);
    for (const uint16_t place : places[tile]) (*leaves)[place].flags |= Leaf::kRiver;
    tiles[tile] = compress_leaves(*leaves);
  });
}

RiverMarks no_river_marks(const LeafGrid& grid) {
  return RiverMarks(CellRect{0, 0, int32_t(grid.columns()), int32_t(grid.rows())});
}

uint64_t write_deck_network(const LeafGrid& grid, const TerrainDescription& terrain,
                            std::span<const PageKey> layered, DatabaseWriter& writer,
                            Reporter& reporter) {
  const DeckNetwork network = build_deck_network(
      terrain, grid, layered, [&](PageKey key, Page& out) { writer.read_page(key, out); },
      reporter);
  if (network == DeckNetwork{}) return 0;
  const std::vector<uint8_t> bytes = encode_deck_network(network);
  writer.add_optional_part(kDeckPart, bytes);
  return bytes.size() + sizeof(PartEntry);
}

uint64_t write_leaves(const HazardPlan& plan, const TerrainDescription& terrain,
                      const CoverSampler& cover, MeasuredTiles measured, DatabaseWriter& writer,
                      Reporter& reporter) {
  const LeafGrid& grid = plan.grid;
  const std::vector<ZoneNode> index = build_zone_index(terrain.zones);
  const LeafPages pages{terrain, index, grid,
                        [&](PageKey key, Page& out) { writer.read_page(key, out); }};
  const LeafSurvey survey(cover, pages);
  const bool may_have_rivers = plan.rivers != HazardPlan::Rivers::none;
  MeasuredGround ground(grid);
  StoredTiles tiles(grid.tiles());
  for_each_tile(grid.tiles(), reporter, [&](uint32_t tile) {
    auto corners = std::make_unique_for_overwrite<TileCorners>();
    std::unique_ptr<LeafTile> stored;
    if (const auto known = measured.find(tile); known != measured.end()) {
      tiles[tile] = std::move(known->second);
      if (!may_have_rivers) return;
      measure_plain_leaves(pages, tile, *corners, nullptr);
      stored = std::make_unique<LeafTile>();
      decompress_leaves(tiles[tile], *stored);
    } else {
      stored = survey.measure(tile, *corners);
      if (stored) tiles[tile] = compress_leaves(*stored);
    }
    if (may_have_rivers) ground.put(tile, std::move(corners), stored.get());
  });
  if (!may_have_rivers) return write_hazard_parts(writer, grid, std::move(tiles), 0, {});

  reporter.progress("Tracing rivers", 0, 2);
  const double spacing = terrain.lattice.spacing(grid.level);
  RiverMarks marks = no_river_marks(grid);
  for (const uint32_t place : plan.mapped) marks[place] = 1;
  if (plan.rivers == HazardPlan::Rivers::drained) {
    std::optional<double> catchment = plan.catchment_km2;
    if (catchment) *catchment *= 1e6;
    mark_drained_rivers(ground, spacing, catchment, marks);
  }
  std::vector<RiverLeaf> rivers = settle_rivers(ground, marks);
  const uint64_t river_leaves = rivers.size();
  add_river_flags(grid, rivers, tiles);
  reporter.progress("Tracing rivers", 1, 2);
  add_lakes(ground, marks, rivers);
  const FittedRivers fitted = fit_rivers(
      {grid, spacing, [&](LeafIndex corner) { return ground.corners().height(corner); }}, rivers);
  reporter.progress("Tracing rivers", 2, 2);
  return write_hazard_parts(writer, grid, std::move(tiles), river_leaves, fitted);
}

}  // namespace

HazardPlan plan_hazards(const Layout& layout, const TerrainDescription& terrain,
                        Reporter& reporter) {
  using Rivers = HazardPlan::Rivers;
  HazardPlan plan{choose_grid(layout, terrain, reporter),
                  layout.drainage ? Rivers::drained : Rivers::none,
                  layout.catchment_km2,
                  {}};
  if (layout.rivers.empty()) return plan;
  plan.rivers = Rivers::mapped;
  RiverMarks marks = no_river_marks(plan.grid);
  mark_mapped_rivers(layout, terrain, plan.grid, marks, reporter);
  for (uint32_t place = 0; place < marks.size(); ++place) {
    if (marks[place] != 0) plan.mapped.push_back(place);
  }
  return plan;
}

MeasuredTiles measure_tiles_within(const LeafGrid& grid, const TerrainDescription& terrain,
                                   const CoverSampler& cover, std::span<const PageKey> keys,
                                   const SurfaceReader::PageSource& read_page, Reporter& reporter) {
  struct NeedsOtherPage : std::exception {};
  const auto has_page = [&](PageKey key) {
    return std::ranges::binary_search(keys, key.packed(), {}, &PageKey::packed);
  };
  const std::vector<ZoneNode> index = build_zone_index(terrain.zones);
  // A cut cell at the side of a page also looks into the next page.
  const LeafPages pages{terrain, index, grid, [&](PageKey key, Page& out) {
                          if (!has_page(key)) throw NeedsOtherPage();
                          read_page(key, out);
                        }};
  const LeafSurvey survey(cover, pages);
  const auto takes_long = [&](const PagePart& part) {
    return cover || terrain.surface != SurfaceKind::linear || part.key.level < grid.level;
  };
  MeasuredTiles measured;
  std::mutex mutex;
  for_each_tile(grid.tiles(), reporter, [&](uint32_t tile) {
    const std::vector<PagePart> parts = pages.parts_in(cells_of_tile(grid, tile));
    if (!std::ranges::all_of(parts, has_page, &PagePart::key) ||
        std::ranges::none_of(parts, takes_long))
      return;
    std::unique_ptr<LeafTile> leaves;
    try {
      leaves = survey.measure(tile, *std::make_unique_for_overwrite<TileCorners>());
    } catch (const NeedsOtherPage&) {
      return;
    }
    std::vector<uint8_t> bytes = leaves ? compress_leaves(*leaves) : std::vector<uint8_t>();
    const std::lock_guard lock(mutex);
    measured[tile] = std::move(bytes);
  });
  return measured;
}

uint64_t write_hazards(const HazardPlan& plan, const TerrainDescription& terrain,
                       const CoverSampler& cover, std::span<const PageKey> layered,
                       MeasuredTiles measured, DatabaseWriter& writer, Reporter& reporter) {
  const uint64_t bytes = write_leaves(plan, terrain, cover, std::move(measured), writer, reporter);
  return bytes + write_deck_network(plan.grid, terrain, layered, writer, reporter);
}

}  // namespace underfoot
