#include "bench/support/workload.hpp"

#include <cmath>
#include <random>

namespace underfoot::bench {

void Workload::set_hub_heights(const std::function<double(double, double)>& ground) {
  constexpr double kWheelRadius = 0.35;
  z_ref.resize(size());
  for (size_t at = 0; at < size(); ++at) z_ref[at] = ground(x[at], y[at]) + kWheelRadius;
}

Workload wheels_along(const Route& route, double speed, size_t ticks) {
  Workload wheels;
  for (size_t tick = 0; tick < ticks; ++tick) {
    const double metres = speed * static_cast<double>(tick) / 1000;
    const Point centre = route(metres), ahead = route(metres + 0.01);
    const double heading = std::atan2(ahead.y - centre.y, ahead.x - centre.x);
    const double cos = std::cos(heading), sin = std::sin(heading);
    for (const double along : {1.4, -1.4}) {
      for (const double across : {0.8, -0.8}) {
        wheels.add({centre.x + along * cos - across * sin, centre.y + along * sin + across * cos});
      }
    }
  }
  return wheels;
}

Workload drive_workload(double side) {
  const double radius = side / 4;
  const auto wavy_ring = [=](double metres) {
    const double reach = radius + 15 * std::sin(metres / 60);
    return Point{side / 2 + reach * std::cos(metres / radius),
                 side / 2 + reach * std::sin(metres / radius)};
  };
  return wheels_along(wavy_ring, 20, 1 << 16);
}

Workload random_workload(double side) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> anywhere(0.01, side - 0.01);
  Workload points;
  for (size_t at = 0; at < size_t{1} << 21; ++at) points.add({anywhere(random), anywhere(random)});
  return points;
}

}  // namespace underfoot::bench
