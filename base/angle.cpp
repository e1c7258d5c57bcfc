#include "base/angle.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace underfoot {

namespace {

/// A number as the sum of two doubles, which gives it twice their precision (Dekker, 1971).
struct DoubleDouble {
  double high = 0, low = 0;
};

DoubleDouble exact_sum(double a, double b) {
  const double sum = a + b, part_of_b = sum - a;
  return {sum, (a - (sum - part_of_b)) + (b - part_of_b)};
}

DoubleDouble exact_product(double a, double b) {
  const auto halves = [](double whole) {
    const double scaled = whole * (0x1p27 + 1), high = scaled - (scaled - whole);
    return DoubleDouble{high, whole - high};
  };
  const DoubleDouble x = halves(a), y = halves(b);
  const double product = a * b;
  return {product, x.high * y.high - product + x.high * y.low + x.low * y.high + x.low * y.low};
}

DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble sum = exact_sum(a.high, b.high);
  return exact_sum(sum.high, sum.low + (a.low + b.low));
}

DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble product = exact_product(a.high, b.high);
  return {product.high, product.low + (a.high * b.low + a.low * b.high)};
}

DoubleDouble operator/(DoubleDouble a, double b) {
  const double first = a.high / b;
  const DoubleDouble back = exact_product(first, b);
  return {first, (a.high - back.high - back.low + a.low) / b};
}

/// Taylor's series of cos(x) if `odd` is 0, and of sin(x) / x if it is 1, from the square of an x
/// of at most pi / 4. The last terms are so small that one double holds enough of them.
DoubleDouble taylor_series(DoubleDouble square, int odd) {
  int power = 22 + odd;
  double tail = 1;
  for (; power > 9; power -= 2) tail = 1 - tail * (square.high / (power * (power - 1)));
  DoubleDouble sum{tail};
  for (; power > 1; power -= 2) sum = DoubleDouble{1} + sum * (square / -(power * (power - 1)));
  return sum;
}

}  // namespace

Point direction_of(double radians) noexcept {
  if (!std::isfinite(radians)) return {NAN, NAN};
  if (std::abs(radians) < 0x1p-27) return {1, radians};
  // This is off by less than the angle's own last digit.
  if (std::abs(radians) > 1e9) radians = std::fmod(radians, 2 * std::numbers::pi);

  constexpr std::array kQuarterTurn{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54,
                                    -0x1.f1976b7ed8fbcp-110};
  const double quarters = std::floor(radians / kQuarterTurn[0] + 0.5);
  DoubleDouble rest{radians};
  for (const double part : kQuarterTurn) rest = rest + exact_product(-quarters, part);

  const DoubleDouble square = rest * rest, odd = rest * taylor_series(square, 1);
  const double cosine = taylor_series(square, 0).high, sine = odd.high + odd.low;
  const std::array<Point, 4> turned{
      {{cosine, sine}, {-sine, cosine}, {-cosine, -sine}, {sine, -cosine}}};
  return turned[static_cast<int>(quarters) & 3];
}

}  // namespace underfoot
