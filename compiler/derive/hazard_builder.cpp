#include "compiler/derive/hazard_builder.hpp"

#include "compiler/derive/decks.hpp"
#include "compiler/derive/leaf_plan.hpp"
#include "compiler/derive/leaf_survey.hpp"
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

}  // namespace

HazardBuilder::HazardBuilder(const Source& source, const Layout& layout,
                             const TerrainDescription& plan, Reporter& reporter)
    : source_(source),
      layout_(layout),
      plan_(plan),
      reporter_(reporter),
      grid_(choose_grid(layout, plan, reporter)),
      marks_(CellRect{0, 0, int32_t(grid_.columns()), int32_t(grid_.rows())}) {
  mark_mapped_rivers(layout, plan, grid_, marks_, reporter);
}

uint64_t HazardBuilder::write_decks(DatabaseWriter& writer,
                                    std::span<const PageKey> layered) const {
  const DeckNetwork network = build_deck_network(
      plan_, grid_, layered, [&](PageKey key, Page& out) { writer.read_page(key, out); },
      reporter_);
  if (network == DeckNetwork{}) return 0;
  const std::vector<uint8_t> bytes = encode_deck_network(network);
  writer.add_optional_part(kDeckPart, bytes);
  return bytes.size() + sizeof(PartEntry);
}

uint64_t HazardBuilder::write(DatabaseWriter& writer) {
  const std::vector<ZoneNode> index = build_zone_index(plan_.zones);
  const LeafSurvey survey(
      source_, {plan_, index, grid_, [&](PageKey key, Page& out) { writer.read_page(key, out); }});
  const bool may_have_rivers = layout_.drainage || !layout_.rivers.empty();
  MeasuredGround ground(grid_);
  StoredTiles tiles(grid_.tiles());
  for_each_tile(grid_.tiles(), reporter_, [&](uint32_t tile) {
    auto corners = std::make_unique_for_overwrite<TileCorners>();
    const auto stored = survey.measure(tile, *corners);
    if (stored) tiles[tile] = compress_leaves(*stored);
    if (may_have_rivers) ground.put(tile, std::move(corners), stored.get());
  });
  if (!may_have_rivers) return write_hazard_parts(writer, grid_, std::move(tiles), 0, {});

  reporter_.progress("Tracing rivers", 0, 2);
  const double spacing = plan_.lattice.spacing(grid_.level);
  if (layout_.rivers.empty()) {
    std::optional<double> catchment = layout_.catchment_km2;
    if (catchment) *catchment *= 1e6;
    mark_drained_rivers(ground, spacing, catchment, marks_);
  }
  std::vector<RiverLeaf> rivers = settle_rivers(ground, marks_);
  const uint64_t river_leaves = rivers.size();
  add_river_flags(grid_, rivers, tiles);
  reporter_.progress("Tracing rivers", 1, 2);
  add_lakes(ground, marks_, rivers);
  const FittedRivers fitted = fit_rivers(
      {grid_, spacing, [&](LeafIndex corner) { return ground.corners().height(corner); }}, rivers);
  reporter_.progress("Tracing rivers", 2, 2);
  return write_hazard_parts(writer, grid_, std::move(tiles), river_leaves, fitted);
}

}  // namespace underfoot
