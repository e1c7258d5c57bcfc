#include "format/hazard_parts.hpp"

#include <memory>

#include "format/bytes.hpp"
#include "format/database.hpp"
#include "format/database_writer.hpp"
#include "format/leaf_codec.hpp"

namespace underfoot {

namespace {

constexpr char kHeadName[] = "hazard tree's header";
constexpr char kLeavesName[] = "table of hazard leaves";
constexpr char kHeightsName[] = "table of river heights";
/// A block's entry, its indices at 8 bits, and a height for each leaf.
constexpr uint64_t kMostWordsPerBlock = 1 + 16 + 64;

struct StoredHead {
  int32_t level;
  uint32_t reserved;
  CellRect cells;
  uint64_t river_leaves, river_height_words;
};
static_assert(sizeof(StoredHead) == 40);

struct EncodedTile {
  std::vector<uint8_t> leaves, heights;
  uint32_t river_leaves = 0, height_words = 0;
};

/// Calls `visit` with each leaf of the tile that lies beyond the grid.
template <class Visit>
void for_leaves_beyond(const LeafGrid& grid, uint32_t tile, LeafTile& leaves, Visit&& visit) {
  const uint32_t columns = grid.columns() - tile % grid.tile_columns() * kLeafTileSide;
  const uint32_t rows = grid.rows() - tile / grid.tile_columns() * kLeafTileSide;
  for (uint32_t y = 0; y < kLeafTileSide; ++y) {
    for (uint32_t x = y < rows ? columns : 0; x < kLeafTileSide; ++x) {
      visit(leaves[y * kLeafTileSide + x]);
    }
  }
}

uint32_t count_rivers(const LeafTile& leaves) {
  return std::ranges::count_if(leaves, [](const Leaf& leaf) { return leaf.flags & Leaf::kRiver; });
}

EncodedTile encoded(const LeafTile& leaves) {
  const RiverPalettes palettes(leaves);
  std::vector<uint32_t> words(kBlocksPerTile);
  palettes.append_records(0, words);
  return {compress_leaves(leaves), palettes.compress(), count_rivers(leaves),
          static_cast<uint32_t>(words.size())};
}

EncodedTile encode_tile(const LeafGrid& grid, uint32_t tile, const LeafTileSource& source) {
  // Nearly all tiles around a long road are empty.
  static const EncodedTile kEmpty = encoded(*std::make_unique<LeafTile>());
  const auto leaves = std::make_unique<LeafTile>();
  source(tile, *leaves);
  for_leaves_beyond(grid, tile, *leaves, [](Leaf& leaf) { leaf = {}; });
  const auto has_ground = [](const Leaf& leaf) { return (leaf.flags & Leaf::kGround) != 0; };
  if (std::ranges::none_of(*leaves, has_ground)) return kEmpty;
  std::ranges::replace_if(*leaves, std::not_fn(has_ground), Leaf{});
  return encoded(*leaves);
}

/// Writes one member of each tile after its length, and frees it.
uint64_t write_frames(DatabaseWriter& writer, PartTag tag, std::vector<EncodedTile>& tiles,
                      std::vector<uint8_t> EncodedTile::*member) {
  size_t size = 0;
  for (const EncodedTile& tile : tiles) size += sizeof(uint32_t) + (tile.*member).size();
  std::vector<uint8_t> bytes(size);
  uint8_t* next = bytes.data();
  for (EncodedTile& tile : tiles) {
    const std::vector<uint8_t> frame = std::move(tile.*member);
    const auto length = static_cast<uint32_t>(frame.size());
    std::memcpy(next, &length, sizeof length);
    next = std::copy(frame.begin(), frame.end(), next + sizeof length);
  }
  writer.add_optional_part(tag, bytes);
  return size + sizeof(PartEntry);
}

std::span<const uint8_t> next_frame(ByteReader& in) {
  return in.get_bytes(in.get<uint32_t>());
}

void check_grid(const LeafGrid& grid, const TerrainDescription& terrain) {
  require(!terrain.endless(), "an endless world can have none");
  require(grid.level >= terrain.finest_level && grid.level <= terrain.finest_level + 30,
          "its level is out of range");
  const CellRect extent = terrain.extent().coarsened(grid.level - terrain.finest_level);
  require(!grid.empty() && grid.cells.clipped(extent) == grid.cells,
          "its grid lies outside the terrain");
  require(uint64_t{grid.tile_columns()} * grid.tile_rows() <= kMaxLeafTiles,
          "it has too many leaves");
}

}  // namespace

uint64_t write_hazard_parts(DatabaseWriter& writer, const LeafGrid& grid,
                            const LeafTileSource& source, const ForEachTile& for_each) {
  std::vector<EncodedTile> tiles(grid.tiles());
  const auto encode = [&](uint32_t tile) { tiles[tile] = encode_tile(grid, tile, source); };
  if (for_each) {
    for_each(grid.tiles(), encode);
  } else {
    for (uint32_t tile = 0; tile < grid.tiles(); ++tile) encode(tile);
  }
  StoredHead head{grid.level, 0, grid.cells, 0, 0};
  for (const EncodedTile& tile : tiles) {
    head.river_leaves += tile.river_leaves;
    head.river_height_words += tile.height_words;
  }
  if (head.river_leaves == 0) head.river_height_words = 0;

  ByteWriter head_bytes;
  head_bytes.put(head);
  writer.add_optional_part(kHazardHeadPart, head_bytes.take());
  uint64_t bytes = sizeof head + sizeof(PartEntry);
  bytes += write_frames(writer, kLeavesPart, tiles, &EncodedTile::leaves);
  if (head.river_leaves > 0) {
    bytes += write_frames(writer, kRiverHeightsPart, tiles, &EncodedTile::heights);
  }
  return bytes;
}

HazardHead read_hazard_head(const Database& database) {
  const std::vector<uint8_t> bytes = database.read_part(kHazardHeadPart, kHeadName);
  HazardHead head;
  if (bytes.empty()) return head;
  database.decoding(kHeadName, [&] {
    ByteReader in(bytes);
    const auto stored = in.get<StoredHead>();
    in.expect_end();
    head = {{stored.level, stored.cells}, stored.river_leaves, stored.river_height_words};
    check_grid(head.grid, database.terrain());
    const uint64_t blocks = head.river_leaves > 0 ? head.grid.tiles() * kBlocksPerTile : 0;
    require(head.river_leaves <= uint64_t(head.grid.cells.area()) &&
                head.river_height_words >= blocks &&
                head.river_height_words <= blocks * kMostWordsPerBlock,
            "its rivers are out of range");
  });
  return head;
}

std::vector<uint32_t> read_river_heights(const Database& database) {
  const HazardHead head = read_hazard_head(database);
  std::vector<uint32_t> words;
  if (head.river_leaves == 0) return words;
  const std::vector<uint8_t> bytes = database.read_part(kRiverHeightsPart, kHeightsName);
  database.decoding(kHeightsName, [&] {
    ByteReader in(bytes);
    words.reserve(head.river_height_words);
    words.resize(size_t{head.grid.tiles()} * kBlocksPerTile);
    for (uint32_t tile = 0; tile < head.grid.tiles(); ++tile) {
      RiverPalettes(next_frame(in)).append_records(size_t{tile} * kBlocksPerTile, words);
      require(words.size() <= head.river_height_words, "it is longer than the header says");
    }
    in.expect_end();
    require(words.size() == head.river_height_words, "it is shorter than the header says");
  });
  return words;
}

void read_leaf_tiles(const Database& database, const LeafTileSink& sink) {
  const HazardHead head = read_hazard_head(database);
  if (head.grid.empty()) return;
  const bool has_rivers = head.river_leaves > 0;
  const std::vector<uint8_t> leaf_bytes = database.read_part(kLeavesPart, kLeavesName);
  const std::vector<uint8_t> height_bytes = database.read_part(kRiverHeightsPart, kHeightsName);
  ByteReader leaves_in(leaf_bytes), heights_in(height_bytes);
  const auto leaves = std::make_unique<LeafTile>();
  uint64_t river_leaves = 0;
  for (uint32_t tile = 0; tile < head.grid.tiles(); ++tile) {
    database.decoding(kLeavesName, [&] {
      decompress_leaves(next_frame(leaves_in), *leaves);
      for_leaves_beyond(head.grid, tile, *leaves, [](const Leaf& leaf) {
        require(leaf.flags == 0, "a leaf lies beyond the grid");
      });
      river_leaves += count_rivers(*leaves);
      require(river_leaves <= head.river_leaves, "it has more rivers than the header says");
    });
    if (has_rivers) {
      database.decoding(kHeightsName,
                        [&] { RiverPalettes(next_frame(heights_in)).give_to(*leaves); });
    }
    sink(tile, *leaves);
  }
  database.decoding(kLeavesName, [&] {
    leaves_in.expect_end();
    require(river_leaves == head.river_leaves, "it has fewer rivers than the header says");
  });
  database.decoding(kHeightsName, [&] { heights_in.expect_end(); });
}

}  // namespace underfoot
