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

namespace underfoot::generate_test {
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
auto sum_of(const Grid<T>& grid) {
  return std::accumulate(grid.begin(), grid.end(), T{} + int64_t{0});
}

double share_of(const Grid<uint8_t>& grid, uint8_t value) {
  return static_cast<double>(std::count(grid.begin(), grid.end(), value)) / grid.size();
}

float summit_of(const Landscape& land) {
  return ranked(land.heights, land.heights.size());
}

Grid<int32_t> random_terraces(int width, int height, uint64_t seed, int32_t roughness = 6) {
  Grid<int32_t> grid(width, height);
  world::Random random(seed);
  for (int32_t& value : grid) value = random.between(-roughness, roughness);
  return grid;
}

Grid<float> as_floats(const Grid<int32_t>& grid) {
  Grid<float> floats(grid.rect());
  std::ranges::copy(grid, floats.begin());
  return floats;
}

/// Lowers a flood until it rests.
Grid<float> filled_slowly(const Grid<float>& ground) {
  Grid<float> water = ground;
  for (int j = 1; j + 1 < ground.height(); ++j) {
    for (int i = 1; i + 1 < ground.width(); ++i) water(i, j) = INFINITY;
  }
  for (Grid<float> last; last != water;) {
    last = water;
    for (int j = 1; j + 1 < ground.height(); ++j) {
      for (int i = 1; i + 1 < ground.width(); ++i) {
        for (int way = 0; way < 8; ++way) {
          const float beside = water(i + kWayEast[way], j + kWayNorth[way]);
          water(i, j) = std::min(water(i, j), std::max(ground(i, j), beside));
        }
      }
    }
  }
  return water;
}

TEST(Drainage, water_leaves_rough_ground_by_its_lowest_passes) {
  for (const int32_t roughness : {1, 6, 20, 50000}) {
    for (int width = 1; width <= 70; width += width < 30 ? 1 : 40) {
      const Grid<int32_t> ground = random_terraces(width, width < 30 ? 17 : 90, width, roughness);
      const Drainage drainage = drain(ground, INT32_MIN);
      Grid<uint8_t> drained(ground.rect());
      for (const uint32_t cell : drainage.order) {
        const int i = cell % width, j = cell / width;
        const bool on_rim = i == 0 || j == 0 || i == width - 1 || j == ground.height() - 1;
        ASSERT_EQ(drainage.ways[cell] == kOutlet, on_rim);
        ASSERT_TRUE(on_rim || drained[drainage.receiver(cell)] == 1) << "it runs in a circle";
        drained[cell] = 1;
      }
      Grid<float> filled = as_floats(ground);
      fill_depressions(filled, drainage);
      ASSERT_TRUE(filled == filled_slowly(as_floats(ground))) << width << " of " << roughness;
    }
  }
}

TEST(Drainage, flow_counts_every_cell_upstream) {
  const Grid<int32_t> ground = random_terraces(31, 23, 1);
  const Drainage drainage = drain(ground, -6);
  Grid<uint32_t> walked(31, 23);
  for (uint32_t start = 0; start < ground.size(); ++start) {
    uint32_t cell = start;
    for (; drainage.ways[cell] != kOutlet; cell = drainage.receiver(cell)) ++walked[cell];
    ++walked[cell];
    const uint32_t i = cell % 31, j = cell / 31;
    EXPECT_TRUE(ground[cell] == -6 || i == 0 || j == 0 || i == 30 || j == 22);
  }
  EXPECT_TRUE(accumulate_flow(drainage) == walked);
}

TEST(Drainage, water_runs_straight_down_a_plane_and_within_a_closed_rim_to_the_sea) {
  Grid<int32_t> plane(9, 9);
  for (uint32_t k = 0; k < plane.size(); ++k) plane[k] = k % 9;
  // The highest cell of the row is on the rim, and drains off it.
  EXPECT_EQ(accumulate_flow(drain(plane, INT32_MIN))(0, 4), 8U);
  plane(4, 4) = -1;
  const Drainage drainage = drain(plane, -1, Rim::closed);
  EXPECT_EQ(accumulate_flow(drainage)(4, 4), 81U);
  Grid<float> filled = as_floats(plane);
  fill_depressions(filled, drainage);
  EXPECT_EQ(filled(0, 0), 3);
}

TEST(Fields, averaging_wraps_as_a_torus_and_keeps_the_sum) {
  Grid<float> spike(20, 20);
  spike(0, 0) = 256;
  average(spike, 4, 2);
  EXPECT_EQ(spike(0, 0), 16);
  EXPECT_EQ(spike(19, 0), 12);
  EXPECT_EQ(spike(1, 0), 12);
  EXPECT_EQ(spike(17, 17), 1);
  EXPECT_EQ(spike(4, 0), 0);
  EXPECT_EQ(sum_of(spike), 256);
}

TEST(Fields, correlation_is_the_same_in_every_direction_and_across_the_rim) {
  constexpr int kPosts = 400;
  const Grid<float> field = autoregressive_field(kPosts, 2.5, 1);
  const auto correlation = [&](int east, int north, int columns) {
    double sum = 0;
    for (int j = 0; j < kPosts; ++j) {
      for (int i = kPosts - columns; i < kPosts; ++i) {
        sum += field(i, j) * field((i + east) % kPosts, (j + north) % kPosts);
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
int valley_junctions(const Grid<int32_t>& z) {
  const Drainage drainage = drain(z, 0);
  const Grid<uint32_t> flow = accumulate_flow(drainage);
  Grid<uint8_t> streams(z.width(), z.height());
  for (uint32_t k = 0; k < z.size(); ++k) {
    if (flow[k] >= 20 && drainage.ways[k] != kOutlet) ++streams[drainage.receiver(k)];
  }
  int junctions = 0;
  for (int j = 3; j + 3 < z.height(); ++j) {
    for (int i = 3; i + 3 < z.width(); ++i) {
      const int32_t around = (z(i - 3, j) + z(i + 3, j) + z(i, j - 3) + z(i, j + 3)) / 4;
      junctions += streams(i, j) >= 2 && z(i, j) > 0 && around - z(i, j) > 1 << 15 ? 1 : 0;
    }
  }
  return junctions;
}

TEST(Erosion, carves_branching_valleys_in_a_smooth_dome) {
  Grid<int32_t> dome(201, 201);
  for (int j = 0; j < 201; ++j) {
    for (int i = 0; i < 201; ++i)
      dome(i, j) = 400 * (9500 - (i - 100) * (i - 100) - (j - 100) * (j - 100));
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
  EXPECT_EQ(hash, 10944809592238191525U);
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

TEST(Landscape, lakes_are_flat_and_no_water_is_trapped) {
  for (const uint64_t drops : {0, 40000}) {
    const Landscape land = generate(small([&](auto& o) { o.erode = drops; }));
    const Grid<float>& z = land.heights;
    const auto lake = [&](int i, int j) {
      return land.cover(i, j) == world::kWater && land.rivers(i, j) == 0;
    };
    for (int j = 1; j < z.height(); ++j) {
      for (int i = 1; i < z.width(); ++i) {
        ASSERT_TRUE(!lake(i, j) || !lake(i - 1, j) || z(i, j) == z(i - 1, j));
        ASSERT_TRUE(!lake(i, j) || !lake(i, j - 1) || z(i, j) == z(i, j - 1));
      }
    }
    // Ranks keep every difference between two heights, however small.
    Grid<float> sorted = z, filled = z;
    std::ranges::sort(sorted);
    Grid<int32_t> ranks(z.rect());
    for (uint32_t k = 0; k < z.size(); ++k) {
      ranks[k] = std::ranges::lower_bound(sorted, z[k]) - sorted.begin();
    }
    fill_depressions(filled, drain(ranks, 0));
    EXPECT_TRUE(filled == z);
  }
}

TEST(Landscape, every_river_reaches_a_lake_or_the_rim_through_edges) {
  for (const double share : {0.01, 0.3}) {
    const Landscape land = generate(small([&](auto& o) { o.rivers = share; }));
    Grid<uint8_t> left = land.rivers;
    const int last = left.width() - 1;
    std::vector<std::array<int, 2>> open;
    for (int j = 0; j <= last; ++j) {
      for (int i = 0; i <= last; ++i) {
        const bool rim = i == 0 || j == 0 || i == last || j == last;
        if (land.cover(i, j) == world::kWater && (rim || left(i, j) == 0)) open.push_back({i, j});
      }
    }
    while (!open.empty()) {
      const auto [i, j] = open.back();
      open.pop_back();
      left(i, j) = 0;
      for (int way = 0; way < 4; ++way) {
        const int a = std::clamp(i + kWayEast[way], 0, last),
                  b = std::clamp(j + kWayNorth[way], 0, last);
        if (std::exchange(left(a, b), 0) != 0) open.push_back({a, b});
      }
    }
    EXPECT_EQ(sum_of(left), 0);
  }
}

TEST(Landscape, relief_and_mountains_set_the_height) {
  const auto summit = [](std::optional<double> relief, std::optional<double> mountains) {
    LandscapeOptions options = small();
    options.relief = relief;
    options.mountains = mountains;
    return summit_of(generate(options));
  };
  EXPECT_FLOAT_EQ(summit(300, {}), 300);
  EXPECT_NEAR(summit({}, 1.7) / summit({}, 0.85), 2, 0.01);
  EXPECT_EQ(summit(0, {}), 0);
}

TEST(Landscape, is_mostly_drivable_by_default) {
  const Landscape land = generate(small());
  const Grid<float>& z = land.heights;
  int steep = 0;
  for (int j = 1; j < z.height(); ++j) {
    for (int i = 1; i < z.width(); ++i) {
      steep += std::hypot(z(i, j) - z(i - 1, j), z(i, j) - z(i, j - 1)) > 0.36 * 4 ? 1 : 0;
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
    for (const float z : land.heights) ASSERT_TRUE(z >= 0 && z <= kMaxErodedHeight) << corner;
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
}  // namespace underfoot::generate_test
