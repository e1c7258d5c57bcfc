#include "compiler/readers/course/roughness.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "format/world/random.hpp"

namespace underfoot {
namespace {

constexpr double kLowestFrequency = 0.011, kHighestFrequency = 2.83;  // Cycles/m.
constexpr double kReferenceFrequency = 0.1;
constexpr double kClassADensity = 16e-6;  // m^3 at the reference frequency; x 4 for each class.
/// The sum repeats after its period, which is long enough to resolve the lowest frequency.
constexpr double kShortestPeriod = 800;

/// Turns complex amplitudes into the samples of their sum: an inverse FFT. The count is 2^n.
void sum_waves(std::vector<Point>& values) {
  const size_t count = values.size();
  for (size_t k = 1, reversed = 0; k < count; ++k) {
    size_t bit = count / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed ^= bit;
    if (k < reversed) std::swap(values[k], values[reversed]);
  }
  for (size_t half = 1; half < count; half *= 2) {
    for (size_t k = 0; k < half; ++k) {
      const Point turn = on_unit_circle(static_cast<double>(k) / static_cast<double>(2 * half));
      for (size_t at = k; at < count; at += 2 * half) {
        const Point even = values[at], odd = values[at + half];
        const Point turned{odd.x * turn.x - odd.y * turn.y, odd.x * turn.y + odd.y * turn.x};
        values[at] = {even.x + turned.x, even.y + turned.y};
        values[at + half] = {even.x - turned.x, even.y - turned.y};
      }
    }
  }
}

}  // namespace

Point on_unit_circle(double turns) {
  // The series of exp(i angle), because std::cos differs in its last bit between libraries.
  const double angle = 2 * std::numbers::pi * (turns - std::floor(turns + 0.5));
  Point sum{1, 0};
  for (int term = 28; term > 0; --term) sum = {1 - sum.y * angle / term, sum.x * angle / term};
  return sum;
}

std::vector<double> iso8608_profile(char road_class, uint64_t seed, double length) {
  const auto needed = static_cast<size_t>(length / kProfileStep) + 2;
  std::vector<Point> waves(
      std::bit_ceil(std::max(needed, static_cast<size_t>(kShortestPeriod / kProfileStep))));
  const double band = 1 / (static_cast<double>(waves.size()) * kProfileStep);
  const double density = std::ldexp(kClassADensity, 2 * (road_class - 'A'));
  world::Random random(world::derive_key(seed, 8608));
  for (size_t k = 1; static_cast<double>(k) * band <= kHighestFrequency; ++k) {
    const double frequency = static_cast<double>(k) * band;
    if (frequency < kLowestFrequency) continue;
    const double amplitude = std::sqrt(2 * density * band) * kReferenceFrequency / frequency;
    const Point phase = on_unit_circle(random.unit());
    waves[k] = {amplitude * phase.x, amplitude * phase.y};
  }
  sum_waves(waves);
  std::vector<double> profile(needed);
  for (size_t k = 0; k < needed; ++k) profile[k] = waves[k].x;
  return profile;
}

}  // namespace underfoot
