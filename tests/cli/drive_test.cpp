// Paths, vehicles and latency percentiles.

#include "cli/tools/drive/drive.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "tests/support/analytic_database.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing::drive_test {
namespace {

using ::testing::StartsWith;

TEST(Path, is_measured_on_the_plan_and_ignores_repeated_points) {
  const Path path({{0, 0, 10}, {0, 0, 10}, {3, 4, 60}, {3, 14, 60}}, "p");
  EXPECT_EQ(path.length(), 15);
  EXPECT_FALSE(path.closed());
  EXPECT_EQ(path.at(2.5).x, 1.5);
  EXPECT_EQ(path.at(2.5).z, 35);
  EXPECT_EQ(path.at(-1).y, 0);
  EXPECT_EQ(path.at(99).y, 14);
}

TEST(Path, wraps_if_it_ends_where_and_on_the_level_that_it_began) {
  const Path lap({{0, 0}, {10, 0}, {10, 10}, {0, 10}, {0, 0}}, "p");
  EXPECT_TRUE(lap.closed());
  EXPECT_EQ(lap.at(85).x, 5);
  EXPECT_FALSE(Path({{0, 0, 0}, {10, 0, 1}, {10, 10, 2}, {0, 0, 4}}, "ramp").closed());
}

TEST(Path, needs_two_different_finite_points) {
  EXPECT_THAT(error_of([] { return Path({}, "p"); }), StartsWith("p: a path needs two"));
  EXPECT_THAT(error_of([] { return Path({{0, 0}, {NAN, 1}}, "p"); }), StartsWith("p: point 2: "));
}

TEST(Latency, percentiles_are_within_one_percent_above_those_of_the_sorted_list) {
  std::mt19937_64 random(7);
  std::vector<uint64_t> durations(10000);
  LatencyHistogram histogram;
  for (uint64_t& duration : durations) {
    duration = random() >> (random() % 64);
    histogram.add(duration);
  }
  std::sort(durations.begin(), durations.end());
  for (size_t rank = 10; rank <= durations.size(); rank += 10) {
    const uint64_t exact = durations[rank - 1];
    const uint64_t found = histogram.percentile(static_cast<double>(rank) / 10000);
    ASSERT_GE(found, exact);
    ASSERT_LE(found - exact, exact / 100);
  }
  EXPECT_EQ(histogram.summary().max, durations.back());
  EXPECT_EQ(LatencyHistogram().summary().p99, 0);
}

/// Flat ground, and a deck at 5 for y from -4 to 4, whose ramp meets the ground at x = -60.
class OnABridge : public ::testing::Test {
 protected:
  static double deck(double x) { return std::min(5.0, (x + 60) / 8); }

  OnABridge() {
    const auto on_deck = [](double x, double y) -> uint16_t {
      return x > -60 && std::abs(y) < 4 ? cell::kDeck : cell::kAbsent;
    };
    write_database(folder_ / "a.ufdb", {{{{-80, -80, 80, 80}, 0}},
                                        {{[](double, double) { return 0.0; }},
                                         {[](double x, double) { return deck(x); }, on_deck}}});
  }

  /// Every wheel of every vehicle at every tick.
  std::vector<Wheel> drive(const std::vector<PointRow>& points, double seconds,
                           uint32_t vehicles = 1) const {
    Drive drive(uf::Terrain::open(folder_ / "a.ufdb"), Path(points, "p"),
                {.speed = 10, .rate = 100, .vehicles = vehicles});
    std::vector<Wheel> wheels;
    const DriveReport report =
        drive.run(seconds, Pace::unpaced, {}, [&](double, std::span<const Vehicle> all) {
          for (const Vehicle& one : all) {
            wheels.insert(wheels.end(), one.wheels().begin(), one.wheels().end());
          }
        });
    EXPECT_EQ(report.queries, std::llround(seconds * 400 * vehicles));
    EXPECT_EQ(report.degraded, 0);
    return wheels;
  }

  ScratchDir folder_;
};

TEST_F(OnABridge, a_vehicle_that_passes_under_it_stays_on_the_ground) {
  for (const Wheel& wheel : drive({{20, -30}, {20, 30}}, 6)) ASSERT_EQ(wheel.ground.z, 0);
}

TEST_F(OnABridge, a_vehicle_that_takes_the_ramp_climbs_onto_the_deck) {
  for (const Wheel& wheel : drive({{-75, 0}, {40, 0}}, 11)) {
    ASSERT_NEAR(wheel.ground.z, std::max(0.0, deck(wheel.x)), 1e-4) << wheel.x;
  }
}

TEST_F(OnABridge, the_paths_height_picks_the_nearest_level_to_start_on) {
  EXPECT_EQ(drive({{0, 0}, {40, 0}}, 1).back().ground.z, 5);
  EXPECT_EQ(drive({{0, 0, 3.5}, {40, 0, 3.5}}, 1).back().ground.z, 5);
  EXPECT_EQ(drive({{0, 0, 1.5}, {40, 0, 1.5}}, 1).back().ground.z, 0);
  EXPECT_EQ(drive({{0, 0, -2}, {40, 0}}, 1).back().ground.z, 0);
}

TEST_F(OnABridge, wheels_never_jump_nor_pass_the_ends_of_a_path_that_spans_the_terrain) {
  const std::vector<Wheel> wheels = drive({{-80, 20}, {0, 20}, {0, 80}}, 40);
  for (size_t i = 4; i < wheels.size(); ++i) {
    ASSERT_LT(std::hypot(wheels[i].x - wheels[i - 4].x, wheels[i].y - wheels[i - 4].y), 0.2);
  }
}

TEST_F(OnABridge, vehicles_are_spread_evenly_round_a_lap) {
  const auto wheels = drive({{10, 10}, {50, 10}, {50, 50}, {10, 50}, {10, 10}}, 0.01, 4);
  const std::vector<Point> rear_left{{10, 10.8}, {49.2, 10}, {50, 49.2}, {10.8, 50}};
  for (size_t i = 0; i < 4; ++i) {
    EXPECT_NEAR(wheels[4 * i + 2].x, rear_left[i].x, 1e-9);
    EXPECT_NEAR(wheels[4 * i + 2].y, rear_left[i].y, 1e-9);
  }
}

}  // namespace
}  // namespace underfoot::testing::drive_test
