#include "compiler/derive/hazard_builder.hpp"

#include <atomic>

#include "compiler/derive/decks.hpp"
#include "compiler/derive/leaf_plan.hpp"
#include "compiler/derive/leaf_survey.hpp"
#include "compiler/derive/rivers.hpp"
#include "format/hazard_parts.hpp"
#include "format/leaf_codec.hpp"

namespace underfoot {
namespace {

/// By default a river starts where this share of the ground drains, within these limits in m2.
constexpr double kCatchmentShare = 0.02, kLeastCatchment = 1000, kMostCatchment = 0.5e6;
constexpr uint32_t kLeastCatchmentLeaves = 64;

/// Calls visit(leaf, place) for the leaves of a tile that have ground.
template <class Visit>
void for_ground(const LeafGrid& grid, const LeafPlaces& places, uint32_t tile, LeafTile& leaves,
                Visit&& visit) {
  const uint32_t corner = places.of(tile % grid.tile_columns() * kLeafTileSide,
                                    tile / grid.tile_columns() * kLeafTileSide);
  for (uint32_t y = 0; y < kLeafTileSide; ++y) {
    for (uint32_t x = 0; x < kLeafTileSide; ++x) {
      Leaf& leaf = leaves[y * kLeafTileSide + x];
      if (leaf.flags != 0) visit(leaf, corner + y * places.width + x);
    }
  }
}

ForEachTile in_parallel(Reporter& reporter, std::string_view stage) {
  return [&reporter, stage](uint32_t count, const std::function<void(uint32_t)>& work) {
    constexpr uint32_t kBatch = 1024;
    for (uint32_t done = 0; done < count; done += kBatch) {
      reporter.progress(stage, done, count);
      tbb::parallel_for(done, std::min(count, done + kBatch), work);
    }
    reporter.progress(stage, count, count);
  };
}

}  // namespace

HazardBuilder::HazardBuilder(const Source& source, const Layout& layout,
                             const TerrainDescription& plan, Reporter& reporter)
    : source_(source),
      layout_(layout),
      plan_(plan),
      reporter_(reporter),
      grid_(choose_grid(layout, plan, reporter)),
      relief_(grid_.cells) {
  mark_mapped_rivers(layout, plan, grid_, relief_, reporter);
}

std::optional<uint32_t> HazardBuilder::catchment(uint64_t ground_leaves) const {
  if (!layout_.rivers.empty() || !layout_.drainage) return {};
  const double leaf_area = std::pow(plan_.lattice.spacing(grid_.level), 2);
  // On a plane, water runs in parallel lines, which are no rivers however long they are.
  const double usual = std::max(
      {std::clamp(kCatchmentShare * leaf_area * ground_leaves, kLeastCatchment, kMostCatchment) /
           leaf_area,
       1.5 * std::max(grid_.columns(), grid_.rows()), 1.0 * kLeastCatchmentLeaves});
  const double leaves = layout_.catchment_km2 ? *layout_.catchment_km2 * 1e6 / leaf_area : usual;
  if (leaves > ground_leaves) return {};
  return static_cast<uint32_t>(std::ceil(leaves));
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
  const LeafSurvey survey(source_, plan_, grid_,
                          [&](PageKey key, Page& out) { writer.read_page(key, out); });
  const ForEachTile measuring = in_parallel(reporter_, "Measuring the hazard tree");
  if (layout_.rivers.empty() && !layout_.drainage) {
    const auto measure = [&](uint32_t tile, LeafTile& out) { survey.measure(tile, out); };
    return write_hazard_parts(writer, grid_, measure, measuring);
  }

  // To save memory, the measured tiles are kept compressed until the rivers are known.
  std::vector<std::vector<uint8_t>> tiles(grid_.tiles());
  std::atomic<uint64_t> ground_leaves = 0;
  measuring(grid_.tiles(), [&](uint32_t tile) {
    const auto leaves = std::make_unique<LeafTile>();
    survey.measure(tile, *leaves);
    uint32_t count = 0;
    for_ground(grid_, relief_.places, tile, *leaves, [&](const Leaf& leaf, uint32_t place) {
      relief_.depths[place] = Relief::kCeiling - leaf.low;
      if ((leaf.flags & Leaf::kWater) != 0) relief_.marks[place] |= mark::kLake;
      ++count;
    });
    if (count > 0) tiles[tile] = compress_leaves(*leaves);
    ground_leaves += count;
  });

  reporter_.progress("Tracing rivers", 0, 2);
  if (const auto leaves = catchment(ground_leaves)) mark_drained_rivers(relief_, *leaves);
  reporter_.progress("Tracing rivers", 1, 2);
  std::optional<Flow::Ends> ends;
  if (settle_rivers(relief_)) ends = find_river_ends(relief_);
  reporter_.progress("Tracing rivers", 2, 2);

  const auto finish = [&](uint32_t tile, LeafTile& out) {
    const std::vector<uint8_t> bytes = std::move(tiles[tile]);
    if (bytes.empty()) return;
    decompress_leaves(bytes, out);
    if (!ends) return;
    for_ground(grid_, relief_.places, tile, out, [&](Leaf& leaf, uint32_t place) {
      leaf.river_height = Relief::kCeiling - ends->depth_for(place);
      if ((relief_.marks[place] & mark::kRiver) != 0) leaf.flags |= Leaf::kRiver;
    });
  };
  return write_hazard_parts(writer, grid_, finish,
                            in_parallel(reporter_, "Writing the hazard tree"));
}

}  // namespace underfoot
