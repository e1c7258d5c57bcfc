// Percentiles of durations, in constant memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace underfoot {

/// Nanoseconds.
struct Latency {
  uint64_t p50 = 0, p90 = 0, p99 = 0, p999 = 0, max = 0;
};

class LatencyHistogram {
 public:
  void add(uint64_t nanoseconds);
  /// The least duration that `share` of those added do not exceed, rounded up by under 1 %.
  uint64_t percentile(double share) const;
  Latency summary() const;

 private:
  static constexpr int kMantissaBits = 7;
  static size_t bucket_of(uint64_t nanoseconds);
  static uint64_t longest_in(size_t bucket);

  std::array<uint64_t, size_t{65 - kMantissaBits} << kMantissaBits> counts_{};
  uint64_t total_ = 0, max_ = 0;
};

}  // namespace underfoot
