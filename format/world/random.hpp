// Random numbers that are the same on every machine and with every standard library.
#pragma once

#include <cstdint>

namespace underfoot::world {

inline constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

/// A bijection in which every bit of the result depends on every bit given (SplitMix64's).
constexpr uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

/// A key for one use of a seed, unrelated to those of other uses and of neighbouring seeds.
constexpr uint64_t derive_key(uint64_t seed, uint64_t use) {
  return scramble(scramble(seed + kGoldenRatio) + use * kGoldenRatio);
}

/// The random bits of a place. No two places with 32-bit coordinates share them.
constexpr uint64_t hash_place(uint64_t key, int64_t i, int64_t j) {
  return scramble(key ^ (uint64_t{static_cast<uint32_t>(j)} << 32 | static_cast<uint32_t>(i)));
}

/// A stream of random numbers.
class Random {
 public:
  explicit constexpr Random(uint64_t key) : state_(key) {}

  constexpr uint64_t bits() { return scramble(state_ += kGoldenRatio); }
  /// 0 to count - 1.
  constexpr uint32_t below(uint32_t count) {
    return static_cast<uint32_t>((bits() >> 32) * count >> 32);
  }
  /// `low` to `high`, both included.
  constexpr int32_t between(int32_t low, int32_t high) {
    return low + static_cast<int32_t>(below(static_cast<uint32_t>(high - low + 1)));
  }
  /// In [0, 1).
  constexpr double unit() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

 private:
  uint64_t state_;
};

}  // namespace underfoot::world
