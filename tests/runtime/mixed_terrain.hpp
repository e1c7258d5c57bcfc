// A terrain with some of everything, and points that try each path through a query.
#pragma once

#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "tests/support/analytic_database.hpp"

namespace underfoot::testing {

/// 0 to 400 m by 0 to 200 m, around this corner. It has four spacings, two decks, a hole, a filled
/// void, stripes of material and a band of cut cells.
inline constexpr Point kMixedCorner{500000.25, 4400000.5};

inline AnalyticTerrain mixed_terrain(SurfaceKind surface) {
  const auto local = [](auto formula) {
    return
        [formula](double x, double y) { return formula(x - kMixedCorner.x, y - kMixedCorner.y); };
  };
  const auto zone = [](double x0, double y0, double x1, double y1, int level) {
    return AnalyticZone{
        {kMixedCorner.x + x0, kMixedCorner.y + y0, kMixedCorner.x + x1, kMixedCorner.y + y1},
        level};
  };
  const auto ground = [](double x, double y) {
    return 900 + 3 * std::sin(x / 17) * std::cos(y / 11) + 0.02 * x;
  };
  const auto ground_cell = [](double x, double y) -> uint16_t {
    if (std::hypot(x - 300, y - 100) < 20) return cell::kOutside;
    if (std::hypot(x - 200, y - 30) < 10) return cell::kFilled | 2;
    return x < 100 ? static_cast<int>(std::abs(x + y) / 7) % 14 : 5;
  };
  const auto deck = [](double width, uint16_t material) {
    return [=](double x, double y) {
      return std::abs(y - 100) < width && x < 180 ? material : cell::kAbsent;
    };
  };
  return {
      {zone(0, 0, 100.25, 200, -1), zone(100.25, 0, 250, 90, 0), zone(100.25, 90, 250, 130.5, -2),
       zone(100.25, 130.5, 250, 200, 0), zone(250, 0, 400, 200, 2)},
      {{local([](double x, double) { return 925 - 0.01 * x; }), local(deck(5, 1))},
       {local(ground), local(ground_cell)},
       {local([](double x, double y) { return 912 + 0.4 * std::sin((x + y) / 5); }),
        local(deck(12, 3))}},
      {{kMixedCorner.x + 64, kMixedCorner.y + 32}, 1},
      surface,
      false,
      local([](double x, double y) {
        return x > 30 && x < 280 && std::abs(y - 0.1 * x - 72) < (x > 250 ? 6 : 1);
      })};
}

struct Points {
  std::vector<double> x, y, z_ref;

  size_t size() const { return x.size(); }
};

/// Runs of nearby points, scattered ones, ones on grid lines and the rim, and bad ones.
inline Points mixed_points(size_t count, unsigned seed) {
  std::mt19937 random(seed);
  const auto uniform = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::array odd{kInfinity, -kInfinity, std::nan(""), 1e300, -1e18, 0.0};
  Points points;
  while (points.size() < count) {
    const unsigned kind = random() % 4;
    const double spread = kind < 2 ? 1 : 200, centre_x = uniform(-10, 410),
                 centre_y = uniform(-10, 210);
    for (unsigned run = 1 + random() % 300; run > 0 && points.size() < count; --run) {
      double x = centre_x + uniform(-spread, spread), y = centre_y + uniform(-spread, spread);
      if (kind == 3) x = std::round(x / 4) * 4, y = std::round(y * 2) / 2;
      points.x.push_back(kMixedCorner.x + x);
      points.y.push_back(kMixedCorner.y + y);
      points.z_ref.push_back(kind == 0 ? kInfinity : uniform(895, 930));
      if (random() % 200 == 0) {
        std::array{&points.x, &points.y, &points.z_ref}[random() % 3]->back() =
            odd[random() % odd.size()];
      }
    }
  }
  return points;
}

}  // namespace underfoot::testing
