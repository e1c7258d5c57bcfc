// Wall-clock times, for the benchmarks that Google Benchmark does not time.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace underfoot::bench {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

inline double seconds_to(const std::function<void()>& work) {
  const Clock::time_point start = Clock::now();
  work();
  return seconds_since(start);
}

/// Of an even number of values, it is the upper of the middle two. There must be at least one.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace underfoot::bench
