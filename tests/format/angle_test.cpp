#include "base/angle.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

namespace underfoot::testing::angle_test {
namespace {

/// In units of the last place of `value`.
double error_of(double value, long double truth) {
  const double step = std::nextafter(std::abs(value), 2.0) - std::abs(value);
  return static_cast<double>(std::abs(value - truth) / step);
}

TEST(DirectionOf, gives_the_nearest_doubles_also_beside_the_axes) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> share(-1, 1);
  for (int k = -2000; k <= 2000; ++k) {
    for (const double angle : {k * std::numbers::pi / 180, k * std::numbers::pi / 2,
                               share(random) * std::ldexp(1.0, k % 50 - 29)}) {
      const Point direction = direction_of(angle);
      ASSERT_LT(error_of(direction.x, std::cos(static_cast<long double>(angle))), 0.502) << angle;
      ASSERT_LT(error_of(direction.y, std::sin(static_cast<long double>(angle))), 0.502) << angle;
    }
  }
}

TEST(DirectionOf, is_a_unit_vector_for_any_finite_angle_and_else_not_a_number) {
  for (const double angle : {1e9, -3e15, 1e300}) {
    EXPECT_NEAR(std::hypot(direction_of(angle).x, direction_of(angle).y), 1, 1e-15);
  }
  EXPECT_TRUE(std::isnan(direction_of(INFINITY).x) && std::isnan(direction_of(NAN).y));
}

}  // namespace
}  // namespace underfoot::testing::angle_test
