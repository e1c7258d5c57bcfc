// Pages survive their codec, and zones are found by their index.
#include <gmock/gmock.h>

#include <random>

#include "format/page_codec.hpp"
#include "format/summary.hpp"
#include "format/zone_index.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/errors.hpp"

namespace underfoot::testing::page_test {
namespace {

using ::testing::HasSubstr;

Sheet random_sheet(std::mt19937& random) {
  Sheet sheet{};
  const uint32_t noise = random() % 32, shift = random() % 12, holes = random() % 4;
  const uint32_t materials = random() % 2 == 0 ? 1 : kMaxMaterials;
  const uint32_t base = random();
  for (int32_t& post : sheet.posts) {
    post = static_cast<int32_t>((base + (uint32_t(random()) >> noise)) << shift);
  }
  const CellRect window = holes == 0 ? CellRect{0, 0, 64, 64}
                                     : CellRect{int(random() % 32), int(random() % 32),
                                                int(33 + random() % 32), int(33 + random() % 32)};
  for (int j = 0; j < kPageCells; ++j) {
    for (int i = 0; i < kPageCells; ++i) {
      const bool present = window.contains(i, j) && (holes < 2 || random() % holes == 0);
      sheet.cell(i, j) = present ? cell::kDeck | random() % materials : cell::kAbsent;
    }
  }
  return sheet;
}

/// Whether every present cell of `a` reads the same posts in `b`.
bool same_surface(const Sheet& a, const Sheet& b, int apron) {
  bool same = a.cells == b.cells;
  for (int cell = 0; cell < kPageCells * kPageCells; ++cell) {
    const int i = cell % kPageCells, j = cell / kPageCells;
    for (int dj = -apron; a.has(i, j) && dj <= 1 + apron; ++dj) {
      for (int di = -apron; di <= 1 + apron; ++di) {
        same = same && a.post(i + di, j + dj) == b.post(i + di, j + dj);
      }
    }
  }
  return same;
}

TEST(PageCodec, keeps_every_cell_and_every_post_that_a_cell_reads) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const auto surface = round % 2 == 0 ? SurfaceKind::linear : SurfaceKind::smooth;
    std::vector<Sheet> sheets(round % 50 == 1 ? kMaxSheets : 1 + random() % 3);
    for (Sheet& sheet : sheets) sheet = random_sheet(random);
    std::vector<Sheet> back(sheets.size(), random_sheet(random));
    const auto bytes = compress_sheets(sheets, surface);
    ASSERT_LE(bytes.size(), kMaxPageBytes);
    decompress_sheets(bytes, surface, kMaxMaterials, back);
    for (size_t s = 0; s < sheets.size(); ++s) {
      ASSERT_TRUE(same_surface(sheets[s], back[s], apron_of(surface))) << round;
    }
  }
}

TEST(PageCodec, refuses_every_prefix_a_wrong_sheet_count_and_an_unknown_material) {
  const AnalyticTerrain terrain{{},
                                {{[](double x, double y) { return std::sin(x / 9) * y; },
                                  [](double x, double) { return x < 9 ? 3 : 7; }}}};
  const auto bytes = compress_sheets(analytic_page(terrain, {}).sheets, SurfaceKind::linear);
  const auto decode = [&](size_t length, size_t materials, size_t count) {
    const std::vector<uint8_t> exact(bytes.begin(), bytes.begin() + ptrdiff_t(length));
    std::vector<Sheet> sheets(count);
    return error_of([&] { decompress_sheets(exact, SurfaceKind::linear, materials, sheets); });
  };
  EXPECT_EQ(decode(bytes.size(), 8, 1), "no error");
  EXPECT_THAT(decode(bytes.size(), 7, 1), HasSubstr("material"));
  EXPECT_THAT(decode(bytes.size(), 8, 2), HasSubstr("ends early"));
  for (size_t length = 0; length < bytes.size(); ++length) {
    ASSERT_NE(decode(length, 8, 1), "no error") << length;
  }
}

TEST(PageKey, packs_the_furthest_pages_without_overflow) {
  const int32_t far = kMaxCellsFromOrigin >> kPageShift;
  uint64_t last = 0;
  for (const int level : {kMinLevel, 0, kMaxLevel}) {
    for (const int32_t j : {-far, -1, 0, far}) {
      for (const int32_t i : {-far, -1, 0, far}) {
        const PageKey key{level, i, j};
        EXPECT_TRUE(PageKey::unpack(key.packed()) == key);
        EXPECT_GT(key.packed(), last);
        last = key.packed();
      }
    }
  }
}

TEST(Terrain, counts_the_posts_of_a_70000_square_grid_in_64_bits) {
  EXPECT_EQ(describe(AnalyticTerrain{{{{0, 0, 69999, 69999}}}, {}}).count_posts(), 4'900'000'000U);
}

TEST(Summary, is_plain_across_a_kerb_and_masked_beside_a_wall_or_under_a_deck) {
  const auto records = [](double height, bool ground_goes_under) {
    const auto west = [=](double x, double) {
      return x < 30 || ground_goes_under ? 0 : cell::kAbsent;
    };
    const auto east = [](double x, double) { return x < 30 ? cell::kAbsent : 0; };
    const AnalyticTerrain terrain{
        {},
        {{[](double, double) { return 0; }, west}, {[=](double, double) { return height; }, east}}};
    const auto words = summarise(analytic_page(terrain, {}), SurfaceKind::linear, 1);
    std::span<const uint32_t> rest = words;
    return take_sheet_summary(rest).head.masked_sheets;
  };
  EXPECT_EQ(records(0.1, false), 0);
  EXPECT_EQ(records(3, false), 2);
  EXPECT_EQ(records(0.1, true), 2);
}

/// Cuts a pinwheel out of the middle, so that no straight line divides the tiling.
void tile(const CellRect& r, int depth, std::mt19937& random, std::vector<Zone>& zones) {
  if (depth == 0 || r.x1 - r.x0 < 3 || r.y1 - r.y0 < 3) return zones.push_back({"", 0, r, {}});
  const auto between = [&](int low, int high) {
    return low + 1 + int(random() % (high - low - 1));
  };
  const int a = between(r.x0, r.x1 - 1), b = between(a, r.x1);
  const int c = between(r.y0, r.y1 - 1), d = between(c, r.y1);
  for (const CellRect& part : {CellRect{r.x0, r.y0, b, c},
                               {b, r.y0, r.x1, d},
                               {a, d, r.x1, r.y1},
                               {r.x0, c, a, r.y1},
                               {a, c, b, d}}) {
    tile(part, depth - 1, random, zones);
  }
}

TEST(ZoneIndex, finds_the_zone_of_every_corner_cell) {
  std::mt19937 random(2);
  std::vector<Zone> zones;
  tile({-90000, -5000, 70000, 80000}, 6, random, zones);
  ASSERT_GT(zones.size(), 10000U);
  const auto index = build_zone_index(zones);
  for (uint32_t id = 0; id < zones.size(); ++id) {
    const CellRect& r = zones[id].rect;
    for (const int32_t i : {r.x0, r.x1 - 1}) {
      for (const int32_t j : {r.y0, r.y1 - 1}) ASSERT_EQ(find_zone(index.data(), i, j), id);
    }
  }
}

TEST(ZoneIndex, refuses_a_gap_and_an_overlap) {
  const auto two = [](int32_t second_starts) {
    const std::vector<Zone> zones{{"", 0, {0, 0, 10, 10}, {}},
                                  {"", 0, {second_starts, 0, 20, 10}, {}}};
    return error_of([&] { build_zone_index(zones); });
  };
  EXPECT_EQ(two(10), "no error");
  EXPECT_THAT(two(11), HasSubstr("gap"));
  EXPECT_THAT(two(9), HasSubstr("overlap"));
}

}  // namespace
}  // namespace underfoot::testing::page_test
