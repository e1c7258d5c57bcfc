// How a gradient becomes the slope of a leaf.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "format/hazard_leaves.hpp"

namespace underfoot {

/// From the square of a gradient to Leaf::slope, without an arc tangent.
class SlopeCodes {
 public:
  static const SlopeCodes& shared() {
    static const SlopeCodes kCodes;
    return kCodes;
  }

  SlopeCodes() {
    for (int code = 0; code < kUprightSlope; ++code) {
      const double gradient = std::tan(code * kLeafSlopeUnit * std::numbers::pi / 180);
      limits_[code] = static_cast<float>(gradient * gradient * (1 + 1e-6) + 1e-12);
    }
    limits_[kUprightSlope] = INFINITY;
    for (uint32_t range = 0; range < least_.size(); ++range) {
      const auto first = std::bit_cast<float>(range << 16);
      least_[range] = std::ranges::lower_bound(limits_, first) - limits_.begin();
    }
  }

  /// Looks up the float's top 16 bits. At most one limit lies among the floats that share them, so
  /// one comparison then gives the exact code.
  uint8_t operator()(float square) const {
    const uint8_t code = least_[std::bit_cast<uint32_t>(square) >> 16];
    return code + (square > limits_[code] ? 1 : 0);
  }

 private:
  std::array<float, kUprightSlope + 1> limits_{};
  std::array<uint8_t, (std::bit_cast<uint32_t>(INFINITY) >> 16) + 1> least_{};
};

}  // namespace underfoot
