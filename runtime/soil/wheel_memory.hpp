// What a cursor remembers of each wheel from one soil step to the next.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/query/geometry_query.hpp"

namespace underfoot {

/// Every point across a wheel slides alike, so shear is kept for strips across its footprint.
inline constexpr int kShearStrips = 32;

/// The share of the soil's shear strength that sliding has called up, along the track and across.
struct Mobilised {
  float along = 0, across = 0;
};

struct WheelMemory {
  uint64_t turn = 0;                             ///< When it was last stepped; 0 if never.
  Vec3 hub;                                      ///< In the database's coordinates.
  double first_ahead = 0, strips_per_metre = 0;  ///< Where the strips were, ahead of the hub.
  std::array<Mobilised, kShearStrips> strips{};
};

}  // namespace underfoot
