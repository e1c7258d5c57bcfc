// What a cursor remembers of the overlay.
#pragma once

#include <array>
#include <cstdint>

#include "format/page.hpp"
#include "shm/position.hpp"

namespace underfoot {

/// Neither water nor fire reaches such a cell.
inline constexpr uint16_t kSheltered = cell::kUnderground | cell::kOutside;

struct alignas(32) KnownLeaf {
  uint64_t key = 0;
  uint64_t stamp = 0;  ///< Of the overlay that it was read from.
  double water = 0;    ///< Its height; -INFINITY if there is none.
  float wetness = 0;
  uint8_t burn = 0;  ///< UF_BURNED or 0.
  bool near_patch = false;
};

struct OverlayCache {
  Position corner;     ///< Of the first leaf.
  uint32_t shift = 0;  ///< From a position to a leaf.
  /// By the last three bits of x and y, so that no two wheels of a vehicle are likely to share one.
  std::array<KnownLeaf, 64> leaves;
};

}  // namespace underfoot
