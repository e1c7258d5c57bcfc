// The hazard tree's parts: what is written is read, and what is impossible is refused.
#include "format/hazard_parts.hpp"

#include <gmock/gmock.h>

#include <random>

#include "format/database.hpp"
#include "tests/runtime/hazard_site.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing::hazard_parts_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class HazardParts : public ::testing::Test {
 protected:
  /// Noise, on ground that is plain in places.
  void SetUp() override {
    std::mt19937 random(6);
    for (uint32_t y = 0; y < grid.rows(); ++y) {
      for (uint32_t x = 0; x < grid.columns(); ++x) {
        Leaf& leaf = at({x, y}) = {.vegetation = uint8_t(random()), .flags = Leaf::kGround};
        if (y < 8 && random() % 3 == 0) continue;
        leaf.low = int32_t(random() % (1U << (x / 8 + 1))) - 70000;
        leaf.high = leaf.low + int32_t(random() % 3000);
        leaf.slope = random() % 181;
        leaf.flags |= Leaf::kDetailed | (random() % 7 == 0 ? Leaf::kRiver : 0);
      }
    }
  }

  Leaf& at(LeafIndex leaf) { return tiles[grid.tile_of(leaf)][leaf.y % 64 * 64 + leaf.x % 64]; }

  Database written_with(const std::function<void(DatabaseWriter&)>& add_parts) const {
    const TerrainDescription description = describe(terrain);
    DatabaseWriter writer(path, description);
    add_analytic_pages(writer, terrain, description);
    add_parts(writer);
    writer.commit();
    return Database(path);
  }

  Database written() {
    return written_with([&](DatabaseWriter& writer) {
      std::vector<std::vector<uint8_t>> frames;
      uint64_t rivers = 0;
      for (const LeafTile& tile : tiles) {
        frames.push_back(compress_leaves(tile));
        for (const Leaf& leaf : tile) rivers += (leaf.flags & Leaf::kRiver) != 0 ? 1 : 0;
      }
      write_hazard_parts(writer, grid, frames, rivers, {table_of(grid, river), floors});
    });
  }

  static std::vector<LeafTile> leaves_of(const Database& database) {
    std::vector<LeafTile> all;
    read_leaf_tiles(database, [&](uint32_t, const LeafTile& leaves) { all.push_back(leaves); });
    return all;
  }

  static std::string error_reading(const Database& database) {
    return error_of([&] { read_river_heights(database), leaves_of(database); });
  }

  ScratchDir dir;
  std::filesystem::path path = dir / "site.ufdb";
  AnalyticTerrain terrain{{{{-10, -4, 140, 66}, 0}}, {{[](double, double) { return 0.0; }}}};
  LeafGrid grid{0, {-10, -4, 140, 66}};
  std::vector<LeafTile> tiles = std::vector<LeafTile>(6);
  /// A plane in the west, which needs no records.
  RiverFormula river = [](uint32_t x, uint32_t y) {
    return int32_t(x < 40 ? 8 * x - 24 * y : x * y * 7919 % 60000) - 90000;
  };
  std::vector<LeafIndex> floors{{3, 0}, {149, 0}, {0, 69}};
};

TEST_F(HazardParts, leaves_and_river_heights_come_back) {
  const Database database = written();
  const HazardHead head = read_hazard_head(database);
  EXPECT_EQ(head.grid.cells, grid.cells);
  EXPECT_TRUE(leaves_of(database) == tiles);
  const std::vector<uint32_t> words = read_river_heights(database);
  ASSERT_EQ(words.size(), head.river_height_words);
  uint64_t rivers = 0;
  for (uint32_t y = 0; y < grid.rows(); ++y) {
    for (uint32_t x = 0; x < grid.columns(); ++x) {
      ASSERT_EQ(RiverHeights(words.data(), grid).at({x, y}),
                (LeafCorners{river(x, y), river(x + 1, y), river(x, y + 1), river(x + 1, y + 1)}));
      rivers += (at({x, y}).flags & Leaf::kRiver) != 0 ? 1 : 0;
    }
  }
  EXPECT_EQ(head.river_leaves, rivers);
  EXPECT_EQ(head.river_records, 15U * 9);
  EXPECT_TRUE(read_rivers(database).floors == floors);
}

TEST_F(HazardParts, they_are_optional_and_so_are_rivers) {
  const Database bare = written_with([](DatabaseWriter&) {});
  EXPECT_TRUE(read_hazard_head(bare).grid.empty());
  EXPECT_TRUE(leaves_of(bare).empty());

  for (LeafTile& tile : tiles) {
    for (Leaf& leaf : tile) leaf.flags &= ~Leaf::kRiver;
  }
  const Database dry = written();
  EXPECT_EQ(read_hazard_head(dry).river_height_words, 0U);
  EXPECT_TRUE(read_river_heights(dry).empty());
  EXPECT_TRUE(leaves_of(dry) == tiles);
}

TEST_F(HazardParts, an_impossible_grid_or_leaf_is_refused) {
  const Leaf good = at({20, 20});
  for (const Leaf bad : {Leaf{5, 4, 0, 0, 0, 9}, Leaf{0, 1 << 26, 0, 0, 0, 9},
                         Leaf{0, 0, 0, 0, 181, 9}, Leaf{0, 0, 0, 0, 0, 17}}) {
    at({20, 20}) = bad;
    EXPECT_THAT(error_reading(written()),
                AllOf(HasSubstr("site.ufdb: the table of hazard leaves is damaged"),
                      HasSubstr("a leaf is out of range")));
  }
  at({20, 20}) = good;
  floors.push_back({0, 70});
  EXPECT_THAT(error_reading(written()), HasSubstr("a leaf lies beyond the grid"));
  floors.clear();
  river = [](uint32_t, uint32_t) { return 1 << 26; };
  EXPECT_THAT(error_reading(written()), HasSubstr("a river height is out of range"));
  grid.level = -1;
  EXPECT_THAT(error_reading(written()), HasSubstr("its level is out of range"));
  grid.level = 1;
  EXPECT_THAT(error_reading(written()), HasSubstr("its grid lies outside the terrain"));
}

TEST_F(HazardParts, a_missing_or_truncated_part_is_refused) {
  const Database whole = written();
  for (const PartTag cut : {kHazardHeadPart, kLeavesPart, kRiversPart}) {
    for (const uint64_t kept : {uint64_t{3}, whole.part_bytes(cut) - 1}) {
      const Database database = written_with([&](DatabaseWriter& writer) {
        for (const PartTag tag : {kHazardHeadPart, kLeavesPart, kRiversPart}) {
          std::vector<uint8_t> bytes = whole.read_part(tag, "part");
          if (tag == cut) bytes.resize(kept);
          writer.add_optional_part(tag, bytes);
        }
      });
      EXPECT_THAT(error_reading(database), HasSubstr("it ends early"));
    }
  }
  EXPECT_THAT(error_reading(written_with([&](DatabaseWriter& writer) {
                writer.add_optional_part(kHazardHeadPart, whole.read_part(kHazardHeadPart, "part"));
              })),
              HasSubstr("it ends early"));
}

}  // namespace
}  // namespace underfoot::testing::hazard_parts_test
