// A cloud's points in whole numbers, so that every test of the triangulation is exact.
#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "base/geometry.hpp"

namespace underfoot::cloud {

/// A place in plan, in steps from the origin of the database's CRS.
struct Spot {
  int64_t x = 0, y = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the 0 in a defaulted <=>.
  auto operator<=>(const Spot&) const = default;
};

inline double squared_distance(Spot a, Spot b) {
  const auto x = static_cast<double>(a.x - b.x), y = static_cast<double>(a.y - b.y);
  return x * x + y * y;
}

/// No spot has a larger coordinate.
inline constexpr int64_t kFarthestSpot = int64_t{1} << 50;

/// A closed rectangle of spots. It starts empty.
struct SpotBox {
  int64_t x0 = 2 * kFarthestSpot, y0 = 2 * kFarthestSpot;
  int64_t x1 = -2 * kFarthestSpot, y1 = -2 * kFarthestSpot;

  static SpotBox of(Spot p) { return {p.x, p.y, p.x, p.y}; }
  static SpotBox everywhere() { return of({}).grown(kFarthestSpot); }

  bool empty() const { return x0 > x1 || y0 > y1; }
  int64_t longer_side() const { return std::max(x1 - x0, y1 - y0); }
  bool contains(Spot p) const { return p.x >= x0 && p.x <= x1 && p.y >= y0 && p.y <= y1; }
  bool touches(const SpotBox& b) const {
    return b.x0 <= x1 && b.x1 >= x0 && b.y0 <= y1 && b.y1 >= y0;
  }
  SpotBox grown(int64_t by) const { return {x0 - by, y0 - by, x1 + by, y1 + by}; }
  SpotBox joined(const SpotBox& b) const {
    return {std::min(x0, b.x0), std::min(y0, b.y0), std::max(x1, b.x1), std::max(y1, b.y1)};
  }
  SpotBox clipped(const SpotBox& b) const {
    return {std::max(x0, b.x0), std::max(y0, b.y0), std::min(x1, b.x1), std::min(y1, b.y1)};
  }
  Spot nearest(Spot p) const {
    return {std::min(std::max(p.x, x0), x1), std::min(std::max(p.y, y0), y1)};
  }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the 0 in a defaulted <=>.
  auto operator<=>(const SpotBox&) const = default;
};

/// The square that holds `p`, of those of this side that tile the plane from the origin.
inline SpotBox square_at(Spot p, int64_t side) {
  const auto start = [&](int64_t at) { return at - (at % side + side) % side; };
  return {start(p.x), start(p.y), start(p.x) + side - 1, start(p.y) + side - 1};
}

/// What a point lies on. Each is a bit, so that a number can hold several.
using Kinds = uint8_t;
inline constexpr Kinds kGround = 1, kWater = 2, kDeck = 4;
/// A last return of any other class, which the ground filter may yet take for ground.
inline constexpr Kinds kOther = 8;
inline constexpr Kinds kAnyKind = kGround | kWater | kDeck | kOther;

/// Every usual scale of a LAS file is a whole number of these, so its points keep their places.
inline constexpr double kStepInUnits = 5e-5;
/// In metres.
inline constexpr double kHeightStep = 5e-5;

struct CloudPoint {
  Spot at;
  int32_t z = 0;  ///< In height steps.
  Kinds kind = kGround;
};

/// Of two points at one spot, the surface goes through the lower one, or on a deck the higher.
template <class One>
bool outranks(const One& a, const One& b) {
  const auto rank = [](const One& p) { return std::tuple(p.kind == kDeck ? -p.z : p.z, -p.kind); };
  return rank(a) < rank(b);
}

/// Rounds up from an odd fraction, which no decimal coordinate has. At one half, the last bit of a
/// file's offset would decide the result.
inline int64_t whole_steps(double steps) {
  constexpr auto kMost = static_cast<double>(kFarthestSpot);
  const double raised = std::min(kMost, std::max(-kMost, steps + 0.5 + 1.0 / 73));
  const auto whole = static_cast<int64_t>(raised);
  return whole - (raised < static_cast<double>(whole) ? 1 : 0);
}

/// Converts between metres and steps.
struct Steps {
  double step = kStepInUnits;  ///< In metres.

  int64_t count(double metres) const { return whole_steps(metres / step); }
  double metres(int64_t steps) const { return static_cast<double>(steps) * step; }
  Spot spot(Point p) const { return {count(p.x), count(p.y)}; }
  Point point(Spot p) const { return {metres(p.x), metres(p.y)}; }
  SpotBox spots(const Box& b) const {
    return {count(b.xmin), count(b.ymin), count(b.xmax), count(b.ymax)};
  }
  Box box(const SpotBox& b) const {
    return {metres(b.x0), metres(b.y0), metres(b.x1), metres(b.y1)};
  }
};

/// Points in the order of a Hilbert curve, on which neighbours in the list are neighbours in plan.
class HilbertOrder {
 public:
  /// The curve's square has 2^kLevels cells along a side.
  static constexpr int kLevels = 15;

  /// For fewer than 2^32 points.
  explicit HilbertOrder(std::span<const CloudPoint> points);

  /// The place in `points` of the one that comes at `rank`.
  uint32_t index(size_t rank) const { return static_cast<uint32_t>(keys_[rank]); }
  /// How many cells the curve passes before that point's. Each 4^n of them fill a square.
  uint32_t cell(size_t rank) const { return static_cast<uint32_t>(keys_[rank] >> 32); }
  int64_t cell_side() const { return int64_t{1} << shift_; }

 private:
  int shift_ = 0;
  std::vector<uint64_t> keys_;
};

}  // namespace underfoot::cloud
