// How long erosion takes on one core, beside the other stages of a landscape.
//
//   bench_erosion [CELLS [DROPS]]     default: 1024 cells a side, 1000000 drops

#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <utility>

#include "base/error.hpp"
#include "compiler/generate/landscape.hpp"

namespace {

using Clock = std::chrono::steady_clock;

/// Seconds since `start`, which it moves to now.
double lap(Clock::time_point& start) {
  const Clock::time_point before = std::exchange(start, Clock::now());
  return std::chrono::duration<double>(start - before).count();
}

}  // namespace

int main(int argc, char** argv) try {
  underfoot::LandscapeOptions options;
  options.spacing = 8;
  options.size = options.spacing * (argc > 1 ? std::strtod(argv[1], nullptr) : 1024);
  options.erode = argc > 2 ? std::strtoull(argv[2], nullptr, 10) : 1000000;

  Clock::time_point start = Clock::now();
  underfoot::Erosion erosion = begin_landscape(options);
  fmt::print("{0} x {0} posts\n", erosion.heights().width());
  fmt::print("peaks                     {:6.2f} s\n", lap(start));
  erosion.step(erosion.total());
  fmt::print("{:>9} drops, one core {:6.2f} s\n", erosion.fallen(), lap(start));
  finish_landscape(options, erosion);
  fmt::print("lakes, rivers and cover   {:6.2f} s\n", lap(start));
  return 0;
} catch (const underfoot::Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
