#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "compiler/generate/drainage.hpp"
#include "compiler/generate/fields.hpp"
#include "compiler/generate/landscape.hpp"
#include "format/world/cover.hpp"
#include "tests/support/errors.hpp"

namespace underfoot {
namespace {

using testing::error_of;
using ::testing::HasSubstr;
using ::testing::StartsWith;

LandscapeOptions small(const std::function<void(LandscapeOptions&)>& change = {}) {
  LandscapeOptions options;
  options.size = 768;
  if (change) change(options);
  return options;
}

Landscape generate(const LandscapeOptions& options) {
  Reporter quiet;
  return generate_landscape(options, quiet);
}

template <class T>
auto sum_of(const Plot<T>& grid) {
  return std::accumulate(grid.values.begin(), grid.values.end(), T{} + int64_t{0});
}

double share_of(const Plot<uint8_t>& grid, uint8_t value) {
  return static_cast<double>(std::count(grid.values.begin(), grid.values.end(), value)) /
         grid.size();
}

float summit_of(const Landscape& land) {
  return ranked(land.heights.values, land.heights.size());
}

Plot<float> random_terraces(int width, int height, uint64_t seed) {
  Plot<float> grid(width, height);
  world::Random random(seed);
  for (float& value : grid.values) value = static_cast<float>(random.between(-6, 6));
  return grid;
}

/// Lowers a flood until it rests.
Plot<float> filled_slowly(const Plot<float>& ground) {
  Plot<float> water = ground;
  for (int j = 1; j + 1 < ground.height; ++j) {
    for (int i = 1; i + 1 < ground.width; ++i) water.at(i, j) = INFINITY;
  }
  for (Plot<float> last; last != water;) {
    last = water;
    for (int j = 1; j + 1 < ground.height; ++j) {
      for (int i = 1; i + 1 < ground.width; ++i) {
        for (int way = 0; way < 8; ++way) {
          const float beside = water.at(i + kWayEast[way], j + kWayNorth[way]);
          water.at(i, j) = std::min(water.at(i, j), std::max(ground.at(i, j), beside));
        }
      }
    }
  }
  return water;
}

TEST(Drainage, fills_as_a_falling_flood_does) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    Plot<float> ground = random_terraces(1 + static_cast<int>(seed), 17, seed);
    const Plot<float> expected = filled_slowly(ground);
    fill_depressions(ground, drain(ground, -INFINITY));
    ASSERT_EQ(ground.values, expected.values) << seed;
  }
}

TEST(Drainage, flow_counts_every_cell_upstream) {
  const Plot<float> ground = random_terraces(31, 23, 1);
  const Drainage drainage = drain(ground, -6.0F);
  Plot<uint32_t> walked(31, 23);
  for (uint32_t start = 0; start < ground.size(); ++start) {
    uint32_t cell = start;
    for (; drainage.ways[cell] != kOutlet; cell = drainage.receiver(cell)) ++walked[cell];
    ++walked[cell];
    const uint32_t i = cell % 31, j = cell / 31;
    EXPECT_TRUE(ground[cell] == -6 || i == 0 || j == 0 || i == 30 || j == 22);
  }
  EXPECT_EQ(accumulate_flow(drainage).values, walked.values);
}

TEST(Drainage, water_runs_straight_down_a_plane_and_into_a_void) {
  Plot<float> plane(9, 9);
  for (uint32_t k = 0; k < plane.size(); ++k) plane[k] = static_cast<float>(k % 9);
  EXPECT_EQ(accumulate_flow(drain(plane, -INFINITY)).at(0, 4), 9U);
  plane.at(4, 4) = NAN;
  const Drainage drainage = drain(plane, -INFINITY, Rim::closed);
  EXPECT_EQ(accumulate_flow(drainage).at(4, 4), 81U);
  fill_depressions(plane, drainage);
  EXPECT_EQ(plane.at(0, 0), 3);
}

TEST(Fields, averaging_wraps_as_a_torus_and_keeps_the_sum) {
  Plot<float> spike(20, 20);
  spike.at(0, 0) = 256;
  average(spike, 4, 2);
  EXPECT_EQ(spike.at(0, 0), 16);
  EXPECT_EQ(spike.at(19, 0), 12);
  EXPECT_EQ(spike.at(1, 0), 12);
  EXPECT_EQ(spike.at(17, 17), 1);
  EXPECT_EQ(spike.at(4, 0), 0);
  EXPECT_EQ(sum_of(spike), 256);
}

TEST(Fields, correlation_is_the_same_in_every_direction_and_across_the_rim) {
  constexpr int kPosts = 400;
  const Plot<float> field = autoregressive_field(kPosts, 2.5, 1);
  const auto correlation = [&](int east, int north, int columns) {
    double sum = 0;
    for (int j = 0; j < kPosts; ++j) {
      for (int i = kPosts - columns; i < kPosts; ++i) {
        sum += field.at(i, j) * field.at((i + east) % kPosts, (j + north) % kPosts);
      }
    }
    return sum / kPosts / columns;
  };
  EXPECT_NEAR(correlation(5, 0, kPosts), 0.45, 0.15);
  EXPECT_NEAR(correlation(0, 5, kPosts), correlation(5, 0, kPosts), 0.06);
  EXPECT_NEAR(correlation(3, 4, kPosts), correlation(5, 0, kPosts), 0.06);
  EXPECT_GT(correlation(1, 0, 1), 0.5);
}

TEST(Erosion, accounts_for_all_mass_at_every_step) {
  Erosion erosion = begin_landscape(small([](auto& o) {
    o.uplift = 5;
    o.climate = 0.5;
  }));
  const int64_t start = sum_of(erosion.heights());
  while (!erosion.done()) {
    erosion.step(777);
    const MassBalance& mass = erosion.mass();
    ASSERT_EQ(sum_of(erosion.heights()), start + mass.uplifted - mass.washed_away);
    ASSERT_EQ(mass.eroded, mass.deposited + mass.washed_away);
  }
  EXPECT_GT(erosion.mass().deposited, 0);
  EXPECT_GT(erosion.mass().washed_away, 0);
  EXPECT_GT(erosion.mass().uplifted, 0);
}

TEST(Erosion, does_not_depend_on_how_it_is_stepped) {
  const LandscapeOptions options = small([](auto& o) { o.uplift = 3; });
  Erosion erosion = begin_landscape(options);
  for (uint64_t drops = 1; !erosion.done(); drops += 37) erosion.step(drops);
  EXPECT_TRUE(finish_landscape(options, erosion) == generate(options));
}

TEST(Erosion, wears_more_in_a_wet_climate_and_on_soft_ground) {
  const auto eroded = [](double climate, double erodibility) {
    LandscapeOptions options = small();
    options.climate = climate;
    options.erodibility = erodibility;
    Erosion erosion = begin_landscape(options);
    erosion.step(UINT64_MAX);
    return erosion.mass().eroded;
  };
  const int64_t usual = eroded(0, 0.3);
  EXPECT_GT(eroded(1, 0.3), usual);
  EXPECT_LT(eroded(-1, 0.3), usual);
  EXPECT_GT(eroded(0, 0.6), usual);
  EXPECT_EQ(eroded(0, 0), 0);
}

/// The junctions in a smooth dome's drainage at which two streams meet in a hollow.
int valley_junctions(const Plot<int32_t>& z) {
  const Drainage drainage = drain(z, 0);
  const Plot<uint32_t> flow = accumulate_flow(drainage);
  Plot<uint8_t> streams(z.width, z.height);
  for (uint32_t k = 0; k < z.size(); ++k) {
    if (flow[k] >= 20 && drainage.ways[k] != kOutlet) ++streams[drainage.receiver(k)];
  }
  int junctions = 0;
  for (int j = 3; j + 3 < z.height; ++j) {
    for (int i = 3; i + 3 < z.width; ++i) {
      const int32_t around =
          (z.at(i - 3, j) + z.at(i + 3, j) + z.at(i, j - 3) + z.at(i, j + 3)) / 4;
      junctions += streams.at(i, j) >= 2 && z.at(i, j) > 0 && around - z.at(i, j) > 1 << 15 ? 1 : 0;
    }
  }
  return junctions;
}

TEST(Erosion, carves_branching_valleys_in_a_smooth_dome) {
  Plot<int32_t> dome(201, 201);
  for (int j = 0; j < 201; ++j) {
    for (int i = 0; i < 201; ++i)
      dome.at(i, j) = 400 * (9500 - (i - 100) * (i - 100) - (j - 100) * (j - 100));
  }
  Erosion erosion(dome, 0, {.drops = 60000}, 1);
  erosion.step(UINT64_MAX);
  EXPECT_EQ(valley_junctions(dome), 0);
  EXPECT_GT(valley_junctions(erosion.heights()), 30);
}

TEST(Landscape, has_the_same_bits_with_any_threads_and_any_library) {
  Reporter quiet;
  const Landscape alone = generate_landscape(small(), quiet, 1);
  EXPECT_TRUE(generate(small()) == alone);
  EXPECT_FALSE(generate(small([](auto& o) { o.seed = 2; })) == alone);
  uint64_t hash = 0;
  for (uint32_t k = 0; k < alone.heights.size(); ++k) {
    hash = world::scramble(hash + std::bit_cast<uint32_t>(alone.heights[k]));
    hash = world::scramble(hash + alone.cover[k] + uint64_t{256} * alone.rivers[k]);
  }
  EXPECT_EQ(hash, 3387877152748235204U);
}

TEST(Landscape, gives_the_shares_that_are_asked_for) {
  for (const auto& shares : {std::array{0.2, 0.02, 0.3},
                             {0, 0.32, 0.64},
                             {0.6, 0.08, 0.16},
                             {0, 0, 0},
                             {0.05, 0, 0.95}}) {
    const Landscape land = generate(small([&](auto& o) {
      o.water = shares[0];
      o.rivers = shares[1];
      o.forest = shares[2];
    }));
    EXPECT_NEAR(share_of(land.rivers, 1), shares[1], 0.001);
    EXPECT_NEAR(share_of(land.cover, world::kWater), shares[0] + shares[1], 0.001);
    EXPECT_NEAR(share_of(land.cover, world::kForest), shares[2], 0.001);
  }
}

TEST(Landscape, lakes_are_level_and_no_water_is_trapped) {
  for (const uint64_t drops : {0, 40000}) {
    const Landscape land = generate(small([&](auto& o) { o.erode = drops; }));
    const Plot<float>& z = land.heights;
    const auto lake = [&](int i, int j) {
      return land.cover.at(i, j) == world::kWater && land.rivers.at(i, j) == 0;
    };
    for (int j = 1; j < z.height; ++j) {
      for (int i = 1; i < z.width; ++i) {
        ASSERT_TRUE(!lake(i, j) || !lake(i - 1, j) || z.at(i, j) == z.at(i - 1, j));
        ASSERT_TRUE(!lake(i, j) || !lake(i, j - 1) || z.at(i, j) == z.at(i, j - 1));
      }
    }
    Plot<float> filled = z;
    fill_depressions(filled, drain(z, 0.0F));
    EXPECT_TRUE(filled == z);
  }
}

TEST(Landscape, every_river_reaches_a_lake_or_the_rim_through_edges) {
  for (const double share : {0.01, 0.3}) {
    const Landscape land = generate(small([&](auto& o) { o.rivers = share; }));
    Plot<uint8_t> left = land.rivers;
    const int last = left.width - 1;
    std::vector<std::array<int, 2>> open;
    for (int j = 0; j <= last; ++j) {
      for (int i = 0; i <= last; ++i) {
        const bool rim = i == 0 || j == 0 || i == last || j == last;
        if (land.cover.at(i, j) == world::kWater && (rim || left.at(i, j) == 0))
          open.push_back({i, j});
      }
    }
    while (!open.empty()) {
      const auto [i, j] = open.back();
      open.pop_back();
      left.at(i, j) = 0;
      for (int way = 0; way < 4; ++way) {
        const int a = std::clamp(i + kWayEast[way], 0, last),
                  b = std::clamp(j + kWayNorth[way], 0, last);
        if (std::exchange(left.at(a, b), 0) != 0) open.push_back({a, b});
      }
    }
    EXPECT_EQ(sum_of(left), 0);
  }
}

TEST(Landscape, relief_and_mountains_set_the_height) {
  const auto summit = [](std::optional<double> relief, double mountains) {
    LandscapeOptions options = small();
    options.relief = relief;
    options.mountains = mountains;
    return summit_of(generate(options));
  };
  EXPECT_FLOAT_EQ(summit(300, 0.85), 300);
  EXPECT_NEAR(summit({}, 1.7) / summit({}, 0.85), 2, 0.01);
  EXPECT_EQ(summit(0, 0.85), 0);
}

TEST(Landscape, is_mostly_drivable_by_default) {
  const Landscape land = generate(small());
  const Plot<float>& z = land.heights;
  int steep = 0;
  for (int j = 1; j < z.height; ++j) {
    for (int i = 1; i < z.width; ++i) {
      steep +=
          std::hypot(z.at(i, j) - z.at(i - 1, j), z.at(i, j) - z.at(i, j - 1)) > 0.36 * 4 ? 1 : 0;
    }
  }
  EXPECT_LT(steep, z.size() / 20);
  EXPECT_GT(summit_of(land), 15);
}

TEST(Landscape, stays_finite_at_the_ends_of_every_range) {
  for (int corner = 0; corner < 64; ++corner) {
    LandscapeOptions options;
    options.spacing = (corner & 1) != 0 ? 0.01 : 1000;
    options.size = 16 * options.spacing;
    options.relief = (corner & 2) != 0 ? 8000 : 0;
    options.water = (corner & 4) != 0 ? 0.95 : 0;
    options.uplift = (corner & 8) != 0 ? 4000 : 0;
    options.smoothing = (corner & 16) != 0 ? 16 : 1;
    options.erode = (corner & 32) != 0 ? 3000 : 1;
    options.erodibility = 1;
    const Landscape land = generate(options);
    for (const float z : land.heights.values)
      ASSERT_TRUE(z >= 0 && z <= kMaxErodedHeight) << corner;
  }
}

TEST(Landscape, refuses_options_out_of_range_by_name) {
  const auto refusal = [](const std::function<void(LandscapeOptions&)>& change) {
    return error_of([&] { resolved(small(change)); });
  };
  EXPECT_THAT(refusal([](auto& o) { o.size = 100, o.spacing = 0.0001; }),
              HasSubstr("1000000 x 1000000 cells"));
  EXPECT_THAT(refusal([](auto& o) { o.water = 20; }), StartsWith("--water: 20 is out of range"));
  EXPECT_THAT(refusal([](auto& o) { o.spacing = 0; }), StartsWith("--spacing"));
  EXPECT_THAT(refusal([](auto& o) { o.spacing = 0.01; }), HasSubstr("76800 x 76800 cells"));
  EXPECT_THAT(refusal([](auto& o) { o.size = NAN; }), StartsWith("--size"));
  EXPECT_THAT(refusal([](auto& o) { o.smoothing = 0; }), StartsWith("--smoothing"));
  EXPECT_THAT(refusal([](auto& o) { o.mountains = -1; }), StartsWith("--mountains"));
  EXPECT_THAT(refusal([](auto& o) { o.relief = 1e5; }), StartsWith("--relief"));
  EXPECT_THAT(refusal([](auto& o) { o.rivers = 0.7; }), StartsWith("--rivers"));
  EXPECT_THAT(refusal([](auto& o) { o.forest = 0.9; }), HasSubstr("does not fit"));
  EXPECT_THAT(refusal([](auto& o) { o.erode = UINT64_MAX; }), StartsWith("--erode"));
  EXPECT_THAT(refusal([](auto& o) { o.erodibility = 2; }), StartsWith("--erodibility"));
  EXPECT_THAT(refusal([](auto& o) { o.uplift = -1; }), StartsWith("--uplift"));
  EXPECT_THAT(refusal([](auto& o) { o.climate = 3; }), StartsWith("--climate"));
  EXPECT_EQ(refusal([](auto& o) { o.water = 0.9; }), "no error");
}

}  // namespace
}  // namespace underfoot
