// How fast a vehicle can go at one place, and what keeps it from going faster.
#pragma once

#include <cstdint>

#include "underfoot/underfoot.h"

namespace underfoot {

/// The low four bits are a UF_LIMIT_*, and the others count the speed in 50ths of a metre a second.
/// So the lesser of two ratings is the slower.
using Rating = uint16_t;

inline constexpr int kLimitBits = 4;
inline constexpr Rating kLimitMask = (1 << kLimitBits) - 1;
inline constexpr int kSpeedStepsPerUnit = 50;

/// Where there is no terrain. Any other place with no speed has a limit.
inline constexpr Rating kNoTerrain = 0;

/// `speed` is in metres a second, from 0 to 80, and is rounded down.
constexpr Rating rating_of(double speed, int limit) {
  return static_cast<Rating>(int(speed * kSpeedStepsPerUnit + 1e-6) << kLimitBits | limit);
}
constexpr Rating no_go(int limit) {
  return static_cast<Rating>(limit);
}

constexpr bool is_go(Rating rating) {
  return rating > kLimitMask;
}
constexpr float speed_of(Rating rating) {
  return static_cast<float>(rating >> kLimitBits) / kSpeedStepsPerUnit;
}
constexpr uint8_t limit_of(Rating rating) {
  return rating == kNoTerrain ? uint8_t{UF_LIMIT_OUTSIDE} : uint8_t(rating & kLimitMask);
}

}  // namespace underfoot
