// The ground filter on scenes whose every point is known to be ground or not.
#include "compiler/readers/cloud/ground_filter.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

namespace underfoot::ground_filter_test {
namespace {

using Heights = std::function<double(double, double)>;

double hills(double x, double y) {
  return 300 + 0.05 * x + 4 * std::sin(x / 23) * std::cos(y / 31);
}

class GroundFilter : public ::testing::Test {
 protected:
  /// Scatters points over a square at map coordinates. `above` lifts them off the ground.
  void scan(double side, double density, const Heights& ground, const Heights& above) {
    for (int count = int(side * side * density); count > 0; --count) {
      const double x = between(0, side), y = between(0, side), lift = above(x, y);
      points.push_back({x + 512345, y + 5412345, ground(x, y) + lift + between(-0.03, 0.03)});
      lifts.push_back(lift);
    }
  }
  double between(double low, double high) { return low + (high - low) * double(dice()) / 0x1p32; }

  /// The shares of the ground that is lost, and of the rest that is kept.
  std::pair<double, double> errors() const {
    const std::vector<uint8_t> is_ground = find_ground(points);
    double lost = 0, kept = 0;
    for (size_t at = 0; at < points.size(); ++at) {
      lost += lifts[at] == 0 && is_ground[at] == 0;
      kept += lifts[at] != 0 && is_ground[at] != 0;
    }
    const auto ground = double(std::count(lifts.begin(), lifts.end(), 0.0));
    return {lost / ground, kept / std::max(1.0, double(lifts.size()) - ground)};
  }

  static double nothing(double /*x*/, double /*y*/) { return 0; }

  std::mt19937 dice{7};
  std::vector<FilterPoint> points;
  std::vector<double> lifts;
};

TEST_F(GroundFilter, drops_houses_and_cars_on_hills) {
  scan(120, 3, hills, [](double x, double y) {
    const double u = std::fmod(x, 40), v = std::fmod(y, 40);
    if (u > 10 && u < 22 && v > 10 && v < 26) return 8 - 0.6 * std::abs(u - 16);
    return u > 30 && u < 32 && v > 5 && v < 9.5 ? 1.5 : 0.0;
  });
  const auto [lost, kept] = errors();
  EXPECT_LT(lost, 0.005);
  EXPECT_EQ(kept, 0);
}

TEST_F(GroundFilter, drops_a_roof_that_is_wider_than_its_widest_disc) {
  scan(
      150, 1.5, [](double, double) { return 50; },
      [](double x, double y) { return std::abs(x - 75) < 55 && std::abs(y - 75) < 45 ? 9 : 0; });
  const auto [lost, kept] = errors();
  EXPECT_LT(lost, 0.005);
  EXPECT_EQ(kept, 0);
}

TEST_F(GroundFilter, keeps_the_land_around_a_quarry_and_an_embankment_with_its_brinks) {
  const auto ground = [](double x, double y) {
    const double embankment = std::clamp(4 - 0.6 * (std::abs(y - 125) - 4), 0.0, 4.0);
    return std::hypot(x - 75, y - 55) < 40 ? -12 : embankment;
  };
  scan(150, 1.5, ground, nothing);
  EXPECT_LT(errors().first, 0.01);
}

TEST_F(GroundFilter, keeps_a_steep_slope_up_to_the_rim_of_the_survey) {
  scan(
      60, 3, [](double x, double y) { return 0.6 * x + 0.2 * y; }, nothing);
  EXPECT_LT(errors().first, 0.005);
}

TEST_F(GroundFilter, finds_the_ground_under_a_canopy_that_few_pulses_pass) {
  scan(100, 4, hills, [&](double, double) { return between(0, 1) < 0.03 ? 0 : between(12, 25); });
  const auto [lost, kept] = errors();
  EXPECT_LT(lost, 0.1);
  EXPECT_LT(kept, 0.001);
}

TEST_F(GroundFilter, is_not_dragged_down_by_a_shower_of_low_noise) {
  scan(80, 4, hills, [&](double x, double y) {
    return between(0, 1) < (std::hypot(x - 40, y - 40) < 12 ? 0.05 : 0.001) ? -between(4, 70) : 0;
  });
  const auto [lost, kept] = errors();
  EXPECT_LT(lost, 0.005);
  EXPECT_EQ(kept, 0);
}

TEST_F(GroundFilter, keeps_the_hilltops_of_a_sparse_survey) {
  for (const double apart : {3.0, 10.0, 40.0}) {
    points.clear(), lifts.clear();
    scan(apart * 50, 1 / (apart * apart), hills, nothing);
    EXPECT_LT(errors().first, 0.02) << apart;
  }
}

TEST_F(GroundFilter, gives_the_same_verdicts_in_any_order) {
  scan(50, 4, hills, [&](double, double) { return between(0, 1) < 0.5 ? 0 : between(0, 1); });
  // Surveys store rounded heights, so the lowest of a cell is often a tie.
  for (FilterPoint& point : points) point.z = std::round(point.z * 10) / 10;
  std::vector<uint8_t> forwards = find_ground(points);
  std::reverse(points.begin(), points.end());
  std::reverse(forwards.begin(), forwards.end());
  EXPECT_EQ(find_ground(points), forwards);
}

TEST_F(GroundFilter, takes_too_few_points_to_judge_for_ground) {
  EXPECT_TRUE(find_ground({}).empty());
  points = {{0, 0, 1}, {100, 0, 9}, {0, 100, 4}};
  EXPECT_EQ(find_ground(points), std::vector<uint8_t>(3, 1));
}

}  // namespace
}  // namespace underfoot::ground_filter_test
