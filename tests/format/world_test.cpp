#include "format/world/world.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>

#include "format/world/cover.hpp"
#include "format/world/ground.hpp"
#include "tests/support/errors.hpp"
#include "underfoot/underfoot.h"

namespace underfoot::world::world_test {
namespace {

using testing::error_of;
using ::testing::HasSubstr;

static_assert(int{kDirt} == UF_MATERIAL_DIRT && int{kGrass} == UF_MATERIAL_GRASS &&
              int{kShrub} == UF_MATERIAL_SHRUB && int{kForest} == UF_MATERIAL_FOREST &&
              int{kSand} == UF_MATERIAL_SAND && int{kMud} == UF_MATERIAL_MUD &&
              int{kSnow} == UF_MATERIAL_SNOW && int{kRock} == UF_MATERIAL_ROCK &&
              int{kWater} == UF_MATERIAL_WATER);

/// Written out, so that the pinned hashes do not depend on make_recipe().
constexpr Recipe kPinned{12345, 0, 100 << 16, 18 << 16, 1 << 21};
constexpr int32_t kLastPage = kMaxCellsFromOrigin / kPageCells - 1;

Sheet sheet_of(World& world, int32_t i, int32_t j) {
  Page page;
  world.generate({0, i, j}, page);
  return page.sheets.at(0);
}

uint64_t hash_of_pages(const Recipe& recipe, int32_t first_i, int32_t first_j, int count) {
  World world(recipe);
  uint64_t hash = 0;
  for (int k = 0; k < count * count; ++k) {
    const Sheet sheet = sheet_of(world, first_i + k % count, first_j + k / count);
    for (const int32_t post : sheet.posts) hash = scramble(hash + static_cast<uint32_t>(post));
    for (const uint16_t cell : sheet.cells) hash = scramble(hash + cell);
  }
  return hash;
}

std::vector<Pond> ponds_of(const Recipe& recipe, int plots) {
  std::vector<Pond> ponds;
  for (int k = 0; k < plots * plots; ++k) {
    if (const auto pond = find_pond(recipe, {k % plots - plots / 2, k / plots - plots / 2})) {
      ponds.push_back(*pond);
    }
  }
  return ponds;
}

int32_t ground_at(const Recipe& recipe, Position p) {
  Square<1> height;
  sample_ground<1>(recipe, p, 1, height);
  return height[0];
}

WorldCell cell_at(World& world, Position p) {
  const int shift = kTickShift + world.recipe().spacing_level;
  return world.cell(static_cast<int32_t>(p.x >> shift), static_cast<int32_t>(p.y >> shift));
}

// A failure here means that stored worlds have changed. That needs a new recipe version.
TEST(World, version_one_never_changes) {
  EXPECT_EQ(hash_of_pages(kPinned, -12, -12, 24), 18216054514329896781U);
  EXPECT_EQ(hash_of_pages(kPinned, 156250, -156250, 8), 17656784152192347939U);
  EXPECT_EQ(hash_of_pages(kPinned, kLastPage - 3, -kLastPage - 1, 4), 9644152783059313505U);
  EXPECT_EQ(hash_of_pages({7, -2, 900 << 16, 0, 0}, -4, -4, 8), 3173025738342914554U);
  EXPECT_EQ(hash_of_pages({7, 1, 30 << 16, 5 << 16, 0}, -4, -4, 8), 14649691406119378878U);
}

TEST(World, a_seed_always_gives_the_same_recipe) {
  EXPECT_EQ(make_recipe({}), (Recipe{0x28227B14D7D6DDAE, 0, 100 << 16, 0xE981C, 0x1B2937}));
}

TEST(World, pages_do_not_depend_on_their_order_or_on_the_cache) {
  World forwards(kPinned), forgetful(kPinned, 3);
  std::vector<Sheet> sheets;
  sheets.reserve(36);
  for (int k = 0; k < 36; ++k) sheets.push_back(sheet_of(forwards, k % 6, k / 6));
  for (int k = 35; k >= 0; --k) {
    const Sheet again = sheet_of(forgetful, k % 6, k / 6);
    EXPECT_TRUE(again.posts == sheets[k].posts && again.cells == sheets[k].cells) << k;
  }
}

TEST(World, neighbouring_pages_share_their_border_posts) {
  World world(kPinned);
  for (int k = 0; k < 100; ++k) {
    const int i = k % 10 - 5, j = k / 10 - 5;
    const Sheet here = sheet_of(world, i, j), east = sheet_of(world, i + 1, j);
    const Sheet north = sheet_of(world, i, j + 1);
    for (int n = 0; n <= kPageCells; ++n) {
      ASSERT_EQ(here.post(kPageCells, n), east.post(0, n));
      ASSERT_EQ(here.post(n, kPageCells), north.post(n, 0));
    }
  }
}

TEST(World, a_cell_alone_is_as_its_page_has_it) {
  for (int level = kMinSpacingLevel; level <= kMaxSpacingLevel; ++level) {
    Recipe recipe = kPinned;
    recipe.spacing_level = level;
    World world(recipe);
    const Position pond = ponds_of(recipe, 8).at(0).site.centre;
    const int shift = kTickShift + level + kPageShift;
    const PageKey key{0, static_cast<int32_t>(pond.x >> shift),
                      static_cast<int32_t>(pond.y >> shift)};
    const Sheet sheet = sheet_of(world, key.i, key.j);
    for (int k = 0; k < kPageCells * kPageCells; ++k) {
      const int i = k % kPageCells, j = k / kPageCells;
      const WorldCell cell = world.cell(key.cells().x0 + i, key.cells().y0 + j);
      ASSERT_EQ(cell.posts[0], sheet.post(i, j));
      ASSERT_EQ(cell.posts[3], sheet.post(i + 1, j + 1));
      ASSERT_EQ(cell.material, sheet.cell(i, j));
    }
  }
}

TEST(World, the_coarse_error_is_a_true_bound_and_not_a_wild_one) {
  for (const Recipe& recipe :
       {kPinned, Recipe{3, -1, 1 << 16, 0, 0}, Recipe{4, 1, 2000 << 16, 0, 0}}) {
    World world(recipe);
    double tightest = 0;
    for (int page = 0; page < 48; ++page) {
      const PageKey key{0, page % 8 - 4, page / 8 + (page < 24 ? 0 : 156250)};
      const Sheet sheet = sheet_of(world, key.i, key.j);
      for (int k = 0; k < kPageCells * kPageCells; k += 3) {
        const int i = k % kPageCells, j = k / kPageCells;
        const CoarseCell coarse = coarse_cell(recipe, key.cells().x0 + i, key.cells().y0 + j);
        for (int corner = 0; corner < 4; ++corner) {
          const int32_t off =
              std::abs(coarse.posts[corner] - sheet.post(i + corner % 2, j + corner / 2));
          ASSERT_LE(off, coarse.error);
          tightest = std::max(tightest, static_cast<double>(off) / coarse.error);
        }
      }
    }
    EXPECT_GT(tightest, 0.25);
  }
}

TEST(World, streams_run_downhill_and_end_as_they_should) {
  std::map<StreamEnd, int> ends;
  int full_length = 0;
  for (const Pond& pond : ponds_of(kPinned, 70)) {
    ++ends[pond.end];
    ASSERT_EQ(pond.end == StreamEnd::dropped, pond.points == 0);
    if (pond.points == 0) continue;
    double length = 0;
    for (int k = 1; k < pond.points; ++k) {
      const Position a = pond.point(k - 1), b = pond.point(k);
      ASSERT_LT(ground_at(kPinned, b), ground_at(kPinned, a));
      ASSERT_GT(ground_at(kPinned, a), kPinned.lake_height);
      length += std::hypot(b.x - a.x, b.y - a.y) / kMetre;
    }
    EXPECT_GE(length, 9.8);
    EXPECT_LE(length, 306);
    full_length += length > 295 ? 1 : 0;
    EXPECT_EQ(pond.end == StreamEnd::lake,
              ground_at(kPinned, pond.point(pond.points - 1)) <= kPinned.lake_height);
  }
  EXPECT_GT(ends[StreamEnd::lake], 10);
  EXPECT_GT(ends[StreamEnd::marsh], 10);
  EXPECT_GT(ends[StreamEnd::dropped], 3);
  EXPECT_GT(full_length, 10);
}

TEST(World, a_stream_shows_as_water_however_far_from_its_pond) {
  for (int level = kMinSpacingLevel; level <= kMaxSpacingLevel; ++level) {
    Recipe recipe = kPinned;
    recipe.spacing_level = level;
    World world(recipe);
    int muddy = 0, marshes = 0;
    for (const Pond& pond : ponds_of(recipe, 16)) {
      for (int k = 0; k < pond.points; ++k) {
        ASSERT_EQ(cell_at(world, pond.point(k)).material, kWater) << level << " " << k;
      }
      if (pond.end != StreamEnd::marsh) continue;
      const Position end = pond.point(pond.points - 1);
      const uint16_t beside = cell_at(world, {end.x + 4 * kMetre, end.y}).material;
      EXPECT_THAT(beside, ::testing::AnyOf(kMud, kWater));
      muddy += beside == kMud ? 1 : 0;
      ++marshes;
    }
    EXPECT_GT(2 * muddy, marshes);
  }
}

TEST(World, ponds_are_level) {
  World world(kPinned);
  const std::vector<Pond> ponds = ponds_of(kPinned, 24);
  ASSERT_GT(ponds.size(), 20U);
  for (const Pond& pond : ponds) {
    const Position edge{pond.site.centre.x + pond.site.radius - kMetre, pond.site.centre.y};
    EXPECT_THAT(cell_at(world, edge).posts, ::testing::Each(pond.height));
  }
}

struct Survey {
  double water = 0, forest = 0, drivable = 0, roughness = 0;
};

Survey survey(World& world, int32_t centre) {
  constexpr int kPlaces = 1500;
  Random random(5);
  Survey sum;
  for (int k = 0; k < kPlaces; ++k) {
    const int32_t i = centre + random.between(-50000, 50000);
    const WorldCell cell = world.cell(i, centre + random.between(-50000, 50000));
    const auto& z = cell.posts;
    sum.water += (cell.material == kWater ? 1.0 : 0.0) / kPlaces;
    sum.forest += (cell.material == kForest ? 1.0 : 0.0) / kPlaces;
    sum.drivable +=
        (std::hypot(z[1] - z[0], z[2] - z[0]) * kHeightUnit < 0.36 ? 1.0 : 0.0) / kPlaces;
    sum.roughness += std::abs(z[0] - z[1] - z[2] + z[3]) * kHeightUnit / kPlaces;
    EXPECT_EQ(cell.vegetation >= 0.8F, cell.material == kForest);
    EXPECT_TRUE(cell.material != kWater || cell.vegetation == 0);
  }
  return sum;
}

TEST(World, ten_thousand_kilometres_away_is_as_the_origin_is) {
  World world(make_recipe({.seed = 9, .water = 0.3, .forest = 0.4}));
  const Survey near = survey(world, 0), far = survey(world, -10'000'000);
  for (const Survey& found : {near, far}) {
    EXPECT_NEAR(found.water, 0.3, 0.05);
    EXPECT_NEAR(found.forest, 0.4, 0.05);
    EXPECT_GT(found.drivable, 0.93);
  }
  EXPECT_NEAR(far.roughness / near.roughness, 1, 0.2);
}

TEST(World, ground_does_not_repeat_at_any_power_of_two) {
  const Recipe dry = make_recipe({.water = 0});
  World world(dry);
  std::set<int32_t> heights{world.cell(5, 9).posts[0]};
  for (int shift = 6; shift < 27; ++shift) {
    EXPECT_TRUE(heights.insert(world.cell(5 + (1 << shift), 9).posts[0]).second);
    EXPECT_TRUE(heights.insert(world.cell(5, 9 - (1 << shift)).posts[0]).second);
  }
}

TEST(World, the_origin_is_never_in_a_lake) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const Recipe recipe = make_recipe({.seed = seed, .water = 0.6});
    EXPECT_GT(ground_at(recipe, {}), recipe.lake_height);
  }
}

TEST(Recipe, reads_back_and_refuses_every_other_length) {
  std::vector<uint8_t> bytes = encode_recipe(kPinned);
  EXPECT_EQ(decode_recipe(bytes, "w"), kPinned);
  bytes.push_back(0);
  EXPECT_THAT(error_of([&] { decode_recipe(bytes, "w"); }), HasSubstr("w: recipe: "));
  for (bytes.pop_back(); !bytes.empty();) {
    bytes.pop_back();
    EXPECT_THAT(error_of([&] { decode_recipe(std::vector(bytes), "w"); }),
                HasSubstr("w: recipe: "));
  }
}

TEST(Recipe, refuses_an_unknown_version_and_values_out_of_range) {
  std::vector<uint8_t> newer = encode_recipe(kPinned);
  newer[0] = 2;
  EXPECT_THAT(error_of([&] { decode_recipe(newer, "w"); }), HasSubstr("version 2"));
  for (int32_t Recipe::*member :
       {&Recipe::spacing_level, &Recipe::relief, &Recipe::lake_height, &Recipe::forest_threshold}) {
    for (const int32_t value : {INT32_MIN, INT32_MAX}) {
      Recipe recipe = kPinned;
      recipe.*member = value;
      EXPECT_THAT(error_of([&] { decode_recipe(encode_recipe(recipe), "w"); }),
                  HasSubstr("out of range"));
    }
  }
}

TEST(Recipe, refuses_a_file_that_its_pages_would_not_fit) {
  const TerrainDescription good = describe_world(kPinned, std::vector<Material>(kWater + 1));
  EXPECT_EQ(recipe_of(good, "w"), kPinned);
  std::vector<TerrainDescription> bad(4, good);
  bad[0].lattice.base_spacing = 2;
  bad[1].surface = SurfaceKind::smooth;
  bad[2].zones[0].level = 1;
  bad[3].materials.pop_back();
  for (const TerrainDescription& terrain : bad) {
    EXPECT_THAT(error_of([&] { recipe_of(terrain, "w"); }), HasSubstr("w: recipe: "));
  }
}

}  // namespace
}  // namespace underfoot::world::world_test
