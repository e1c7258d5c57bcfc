// A wheel stays in one cell for many ticks, so a cursor keeps private copies of the cells that it
// answered from. Terrain never changes: a copy stays true when its page has gone.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "runtime/query/interpolation.hpp"

namespace underfoot {

/// Two wheels seldom lie in one square of this size, or of down to half of it.
inline constexpr double kKnownSquareMetres = 1.4;

/// The members of uf_sample from `friction` to `status`.
struct alignas(16) SurfaceState {
  float friction = 0, water_depth = 0;
  uint16_t material = 0;
  uint8_t layer = 0, overlay = 0;
  uint32_t status = 0;
};

/// One surface over a square, which lies in one cell, one zone and one leaf, under one overlay.
struct alignas(64) KnownCell {
  Position inside;           ///< Any point of the square.
  uint64_t square_mask = 0;  ///< The bits that all of its positions share.
  uint64_t stamp = 0;
  four::Longs lifts{};  ///< As in RecentZone.
  four::Floats slope_scales{};

  SurfaceState dry;
  double water = 0;
  float wet_friction = 0;
  /// Every higher surface lies above this. While it is NaN, no query is answered from here.
  double ceiling = NAN;
  four::Shape shape{};

  UF_INLINE bool holds(Position p) const noexcept {
    return (((p.x ^ inside.x) | (p.y ^ inside.y)) & square_mask) == 0;
  }
};

struct KnownCells {
  uint64_t shift = 0;  ///< From a position to a square of kKnownSquareMetres.
  std::array<KnownCell, 64> cells;

  UF_INLINE KnownCell& place_of(Position p) noexcept {
    return cells[(p.y >> shift & 7) * 8 + (p.x >> shift & 7)];
  }
};

}  // namespace underfoot
