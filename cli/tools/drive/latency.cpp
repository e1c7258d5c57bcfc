#include "cli/tools/drive/latency.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace underfoot {

// A bucket's number is a small floating-point value: an exponent, then kMantissaBits of mantissa.
size_t LatencyHistogram::bucket_of(uint64_t nanoseconds) {
  const int shift = std::max(0, static_cast<int>(std::bit_width(nanoseconds)) - kMantissaBits - 1);
  return (static_cast<size_t>(shift) << kMantissaBits) + (nanoseconds >> shift);
}

uint64_t LatencyHistogram::longest_in(size_t bucket) {
  const size_t shift = std::max<size_t>(bucket >> kMantissaBits, 1) - 1;
  return ((uint64_t{bucket} - (shift << kMantissaBits) + 1) << shift) - 1;
}

void LatencyHistogram::add(uint64_t nanoseconds) {
  ++counts_[bucket_of(nanoseconds)];
  ++total_;
  max_ = std::max(max_, nanoseconds);
}

uint64_t LatencyHistogram::percentile(double share) const {
  const double rank = std::max(1.0, std::ceil(share * static_cast<double>(total_) - 1e-6));
  uint64_t seen = 0;
  for (size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    seen += counts_[bucket];
    if (static_cast<double>(seen) >= rank) return std::min(longest_in(bucket), max_);
  }
  return max_;
}

Latency LatencyHistogram::summary() const {
  return {percentile(0.5), percentile(0.9), percentile(0.99), percentile(0.999), max_};
}

}  // namespace underfoot
