#include "format/hazard_parts.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>
#include <utility>

#include "base/os/background.hpp"
#include "format/database.hpp"
#include "format/database_writer.hpp"
#include "format/leaf_codec.hpp"
#include "format/packing.hpp"
#include "format/plain_leaves.hpp"

namespace underfoot {

namespace {

constexpr char kHeadName[] = "hazard tree's header";
constexpr char kLeavesName[] = "table of hazard leaves";
constexpr char kRiversName[] = "table of river heights";

struct StoredHead {
  int32_t level;
  uint32_t floors;
  CellRect cells;
  uint64_t river_leaves, river_records;
};
static_assert(sizeof(StoredHead) == 40);

uint64_t add_part(DatabaseWriter& writer, PartTag tag, ByteWriter& bytes) {
  const std::vector<uint8_t> part = bytes.take();
  writer.add_optional_part(tag, part);
  return part.size() + sizeof(PartEntry);
}

/// Each floor is stored as its place in the grid's rows, less that of the one before.
std::vector<uint8_t> compress_floors(const LeafGrid& grid, std::span<const LeafIndex> floors) {
  std::vector<uint32_t> codes;
  uint32_t last = 0;
  for (const LeafIndex floor : floors) {
    const uint32_t place = floor.y * grid.columns() + floor.x;
    codes.push_back(zigzag(place - std::exchange(last, place)));
  }
  return pack_codes(codes);
}

std::vector<LeafIndex> decompress_floors(const LeafGrid& grid, uint32_t count,
                                         std::span<const uint8_t> bytes) {
  std::vector<LeafIndex> floors;
  uint32_t place = 0;
  for (const uint32_t code : unpack_codes(bytes, count)) {
    place += unzigzag(code);
    floors.push_back({place % grid.columns(), place / grid.columns()});
    require(grid.holds(floors.back()), "a leaf lies beyond the grid");
  }
  return floors;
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

/// A file of release 0.1.0 does not say which leaves are detailed. One with a wall is, even if
/// the page shows a plain cell, and so is any that turns out not to be plain.
void complete_full_leaves(const LeafPages& pages, uint32_t tile, LeafTile& leaves,
                          TileCorners& corners) {
  for (Leaf& leaf : leaves) leaf.flags |= leaf.slope == kUprightSlope ? Leaf::kDetailed : 0;
  measure_plain_leaves(pages, tile, corners, &leaves);
  for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
    const bool is_plain = (corners.plain[k / kLeafTileSide] >> k % kLeafTileSide & 1) != 0;
    if (leaves[k].flags != 0 && !is_plain) leaves[k].flags |= Leaf::kDetailed;
  }
}

/// Checks that no flag lies beyond the grid, and returns how many leaves are river.
uint32_t count_rivers(const LeafGrid& grid, uint32_t tile, const LeafTile& leaves) {
  const LeafIndex first = first_leaf_of(grid, tile);
  uint32_t rivers = 0;
  for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
    if (leaves[k].flags == 0) continue;
    require(grid.holds({first.x + k % kLeafTileSide, first.y + k / kLeafTileSide}),
            "a leaf lies beyond the grid");
    rivers += (leaves[k].flags & Leaf::kRiver) != 0 ? 1 : 0;
  }
  return rivers;
}

void check_ground(const LeafTile& leaves, const TileCorners& corners) {
  for (uint32_t y = 0; y < kLeafTileSide; ++y) {
    for (uint64_t others = ~corners.plain[y]; others != 0; others &= others - 1) {
      const uint8_t flags = leaves[y * kLeafTileSide + std::countr_zero(others)].flags;
      require(flags == 0 || (flags & Leaf::kDetailed) != 0, "a leaf has no ground in the pages");
    }
  }
}

struct MeasuredTile {
  LeafTile leaves;
  TileCorners corners;
};

/// Completes what the file has of each tile from the pages.
class TileReader {
 public:
  TileReader(const Database& database, const HazardHead& head)
      : database_(database),
        head_(head),
        bytes_(
            database.read_part(head.has_full_leaves ? kFullLeavesPart : kLeavesPart, kLeavesName)),
        pages_{database.terrain(), database.zone_index(), head.grid, pages_of(database)} {
    database.decoding(kLeavesName, [&] {
      ByteReader in(bytes_);
      while (frames_.size() < head.grid.tiles()) frames_.push_back(get_sized(in));
      in.expect_end();
    });
  }

  /// Thread-safe. Each tile is asked for once.
  void read(uint32_t tile, MeasuredTile& out) {
    const std::span<const uint8_t> frame = frames_[tile];
    database_.decoding(kLeavesName, [&] {
      (head_.has_full_leaves ? decompress_full_leaves : decompress_leaves)(frame, out.leaves);
      if (!frame.empty()) river_leaves_ += count_rivers(head_.grid, tile, out.leaves);
      require(river_leaves_ <= head_.river_leaves, "it has more rivers than the header says");
    });
    if (head_.has_full_leaves) {
      complete_full_leaves(pages_, tile, out.leaves, out.corners);
    } else {
      measure_plain_leaves(pages_, tile, out.corners, &out.leaves);
      if (!frame.empty()) {
        database_.decoding(kLeavesName, [&] { check_ground(out.leaves, out.corners); });
      }
    }
    if (!frame.empty()) out.corners.add_detailed(out.leaves);
  }

  void check_rivers() const {
    database_.decoding(kLeavesName, [&] {
      require(river_leaves_ == head_.river_leaves, "it has fewer rivers than the header says");
    });
  }

 private:
  const Database& database_;
  const HazardHead& head_;
  std::vector<uint8_t> bytes_;
  std::vector<std::span<const uint8_t>> frames_;
  LeafPages pages_;
  std::atomic<uint64_t> river_leaves_ = 0;
};

FittedRivers fit_rivers_now(const Database& database, const HazardHead& head) {
  GridCorners corners(head.grid);
  std::vector<RiverLeaf> rivers;
  read_leaves_and_corners(
      database, [&](uint32_t tile, const LeafTile& leaves, const TileCorners& own) {
        corners.put(tile, std::make_unique<TileCorners>(own));
        const LeafIndex first = first_leaf_of(head.grid, tile);
        for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
          if ((leaves[k].flags & Leaf::kRiver) == 0) continue;
          rivers.push_back({{first.x + k % kLeafTileSide, first.y + k / kLeafTileSide},
                            (leaves[k].flags & Leaf::kDetailed) != 0 ? leaves[k].low : kNoGround});
        }
      });
  return fit_rivers({head.grid, database.terrain().lattice.spacing(head.grid.level),
                     [&](LeafIndex corner) { return corners.height(corner); }},
                    rivers, head.river_records);
}

}  // namespace

uint64_t write_hazard_parts(DatabaseWriter& writer, const LeafGrid& grid,
                            std::vector<std::vector<uint8_t>> tiles, uint64_t river_leaves,
                            const FittedRivers& rivers) {
  ByteWriter head, leaves, heights;
  head.put(StoredHead{grid.level, static_cast<uint32_t>(rivers.floors.size()), grid.cells,
                      river_leaves, rivers.heights.records()});
  for (std::vector<uint8_t>& tile : tiles) put_sized(std::exchange(tile, {}), leaves);
  uint64_t bytes = add_part(writer, kHazardHeadPart, head);
  bytes += add_part(writer, kLeavesPart, leaves);
  if (river_leaves == 0) return bytes;
  put_sized(compress_floors(grid, rivers.floors), heights);
  const std::vector<uint8_t> table = rivers.heights.compress();
  heights.put_bytes(table.data(), table.size());
  return bytes + add_part(writer, kRiversPart, heights);
}

HazardHead read_hazard_head(const Database& database) {
  HazardHead head;
  head.has_full_leaves = database.part_bytes(kHazardHeadPart) == 0;
  const std::vector<uint8_t> bytes =
      database.read_part(head.has_full_leaves ? kFullHeadPart : kHazardHeadPart, kHeadName);
  if (bytes.empty()) return {};
  database.decoding(kHeadName, [&] {
    ByteReader in(bytes);
    const auto stored = in.get<StoredHead>();
    in.expect_end();
    head.grid = {stored.level, stored.cells};
    check_grid(head.grid, database.terrain());
    const auto leaves = static_cast<uint64_t>(head.grid.cells.area());
    const uint64_t blocks = RiverHeights::blocks_of(head.grid);
    head.river_leaves = stored.river_leaves;
    head.floors = stored.floors;
    head.river_records = head.has_full_leaves
                             ? std::min(blocks, kRecordsPerRiverLeaf * stored.river_leaves)
                             : stored.river_records;
    require(head.river_leaves <= leaves && head.floors <= leaves && head.river_records <= blocks,
            "its rivers are out of range");
    if (head.river_leaves == 0) return;
    head.river_height_words = RiverHeights::words_for(head.grid, head.river_records);
  });
  return head;
}

FittedRivers read_rivers(const Database& database) {
  const HazardHead head = read_hazard_head(database);
  if (head.river_leaves == 0) return {};
  if (head.has_full_leaves) return fit_rivers_now(database, head);
  const std::vector<uint8_t> bytes = database.read_part(kRiversPart, kRiversName);
  FittedRivers rivers;
  database.decoding(kRiversName, [&] {
    ByteReader in(bytes);
    const std::span<const uint8_t> floors = get_sized(in);
    rivers.floors = decompress_floors(head.grid, head.floors, floors);
    rivers.heights = RiverHeightTable(head.grid, head.river_records,
                                      std::span(bytes).subspan(sizeof(uint32_t) + floors.size()));
  });
  return rivers;
}

std::vector<uint32_t> read_river_heights(const Database& database) {
  std::vector<uint32_t> words(read_hazard_head(database).river_height_words);
  std::ranges::copy(read_rivers(database).heights.words(), words.begin());
  return words;
}

void read_leaves_and_corners(const Database& database, const MeasuredTileSink& sink) {
  // Enough to repay the start of a thread, and few enough to stay in the processor's cache.
  constexpr uint32_t kTilesAtOnce = 32;
  const HazardHead head = read_hazard_head(database);
  if (head.grid.empty()) return;
  TileReader reader(database, head);
  // A second thread measures the next run of tiles while the sink takes the one that is ready. This
  // thread then helps it to finish.
  std::vector<MeasuredTile> ready, next;
  for (uint32_t given = 0; given < head.grid.tiles(); ready.swap(next)) {
    const uint32_t first = given + ready.size();
    next.resize(std::min(kTilesAtOnce, head.grid.tiles() - first));
    std::atomic<uint32_t> begun = 0;
    const auto measure = [&] {
      for (uint32_t k = begun++; k < next.size(); k = begun++) reader.read(first + k, next[k]);
    };
    std::future<void> other;
    if (!ready.empty() && !next.empty()) other = os::in_background(measure);
    for (const MeasuredTile& tile : ready) sink(given++, tile.leaves, tile.corners);
    measure();
    if (other.valid()) other.get();
  }
  reader.check_rivers();
}

void read_leaf_tiles(const Database& database, const LeafTileSink& sink) {
  read_leaves_and_corners(database, [&](uint32_t tile, const LeafTile& leaves, const TileCorners&) {
    sink(tile, leaves);
  });
}

}  // namespace underfoot
