// The hazard tree's parts: what is written is read, and what is impossible is refused.
#include "format/hazard_parts.hpp"

#include <gmock/gmock.h>

#include <random>

#include "format/database.hpp"
#include "format/leaf_codec.hpp"
#include "format/packing.hpp"
#include "format/river_heights.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing::hazard_parts_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class HazardParts : public ::testing::Test {
 protected:
  /// Noise, with palettes of every width and some leaves without ground.
  void SetUp() override {
    std::mt19937 random(6);
    for (uint32_t y = 0; y < grid.rows(); ++y) {
      for (uint32_t x = 0; x < grid.columns(); ++x) {
        if (y < 8 && random() % 9 == 0) continue;
        Leaf& leaf = at({x, y});
        leaf.low = int32_t(random() % (1U << (x / 8 + 1))) - 70000;
        leaf.high = leaf.low + int32_t(random() % 3000);
        leaf.river_height = int32_t(random() % (1 + (x / 8) * (x / 8))) * 977 - 90000;
        leaf.vegetation = random();
        leaf.slope = random() % 181;
        leaf.flags = Leaf::kGround | (random() % 7 == 0 ? Leaf::kRiver : 0);
      }
    }
  }

  Leaf& at(LeafIndex leaf) { return tiles[grid.tile_of(leaf)][leaf.y % 64 * 64 + leaf.x % 64]; }

  Database written_with(const std::function<void(DatabaseWriter&)>& add_parts) const {
    const TerrainDescription description = describe(terrain);
    DatabaseWriter writer(path, description);
    for (const PageKey key : description.page_keys()) {
      writer.add(encode_page(analytic_page(terrain, key), description));
    }
    add_parts(writer);
    writer.commit();
    return Database(path);
  }

  Database written(const ForEachTile& for_each = {}) const {
    return written_with([&](DatabaseWriter& writer) {
      write_hazard_parts(
          writer, grid, [&](uint32_t tile, LeafTile& out) { out = tiles.at(tile); }, for_each);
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
      ASSERT_EQ(river_height_at(words.data(), grid.tile_of({x, y}), {x, y}),
                at({x, y}).river_height);
      rivers += (at({x, y}).flags & Leaf::kRiver) != 0 ? 1 : 0;
    }
  }
  EXPECT_EQ(head.river_leaves, rivers);
}

TEST_F(HazardParts, the_bytes_do_not_depend_on_the_order_of_work) {
  const std::string forward = written().content_hash();
  const auto backward = [](uint32_t count, const auto& work) {
    while (count > 0) work(--count);
  };
  EXPECT_EQ(written(backward).content_hash(), forward);
}

TEST_F(HazardParts, they_are_optional_and_so_are_rivers) {
  const Database bare = written_with([](DatabaseWriter&) {});
  EXPECT_TRUE(read_hazard_head(bare).grid.empty());
  EXPECT_TRUE(leaves_of(bare).empty());

  for (LeafTile& tile : tiles) {
    for (Leaf& leaf : tile) leaf.flags &= Leaf::kGround, leaf.river_height = 0;
  }
  const Database dry = written();
  EXPECT_EQ(read_hazard_head(dry).river_height_words, 0U);
  EXPECT_TRUE(read_river_heights(dry).empty());
  EXPECT_TRUE(leaves_of(dry) == tiles);
}

TEST_F(HazardParts, an_impossible_grid_or_leaf_is_refused) {
  const Leaf good = at({20, 20});
  for (const Leaf bad : {Leaf{5, 4, 0, 0, 0, 1}, Leaf{0, 1 << 26, 0, 0, 0, 1},
                         Leaf{0, 0, 0, 0, 181, 1}, Leaf{0, 0, 0, 0, 0, 9}}) {
    at({20, 20}) = bad;
    EXPECT_THAT(error_reading(written()),
                AllOf(HasSubstr("site.ufdb: the table of hazard leaves is damaged"),
                      HasSubstr("a leaf is out of range")));
  }
  at({20, 20}) = good;
  at({20, 20}).river_height = INT32_MIN;
  EXPECT_THAT(error_reading(written()), HasSubstr("a river height is out of range"));
  at({20, 20}) = good;
  grid.level = -1;
  EXPECT_THAT(error_reading(written()), HasSubstr("its level is out of range"));
  grid.level = 1;
  EXPECT_THAT(error_reading(written()), HasSubstr("its grid lies outside the terrain"));
}

TEST_F(HazardParts, a_missing_or_truncated_part_is_refused) {
  const Database whole = written();
  for (const PartTag cut : {kHazardHeadPart, kLeavesPart, kRiverHeightsPart}) {
    for (const uint64_t kept : {uint64_t{3}, whole.part_bytes(cut) - 1}) {
      const Database database = written_with([&](DatabaseWriter& writer) {
        for (const PartTag tag : {kHazardHeadPart, kLeavesPart, kRiverHeightsPart}) {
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

TEST_F(HazardParts, an_index_beyond_its_palette_is_refused) {
  const std::vector<uint8_t> good = RiverPalettes(tiles[0]).compress();
  const std::span<const uint8_t> bytes = unpack(good, 1 << 16);
  Plain plain{{bytes.begin(), bytes.end()}, {}};
  plain.bytes[kBlocksPerTile] = plain.bytes[0];
  EXPECT_THAT(error_of([&] { RiverPalettes{pack(plain)}; }), HasSubstr("palette is out of range"));
}

}  // namespace
}  // namespace underfoot::testing::hazard_parts_test
