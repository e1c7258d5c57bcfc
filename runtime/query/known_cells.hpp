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

/// The bytes of uf_sample from `friction` to `status`.
using SurfaceState = four::Longs;

UF_INLINE SurfaceState dry_state(float friction, uint32_t cell, uint32_t layer,
                                 uint32_t overlay) noexcept {
  return SurfaceState{std::bit_cast<uint32_t>(friction),
                      (cell & cell::kMaterialMask) | layer << 16 | overlay << 24};
}

/// One surface over a square, which lies in one cell, one zone and one leaf, under one overlay.
struct alignas(64) KnownCell {
  four::Longs inside{};       ///< Any position in the square.
  four::Longs square_mask{};  ///< The bits that all of those share.
  four::Longs lifts{};        ///< As in RecentZone.
  uint64_t stamp = 0;
  double ceiling = NAN;  ///< Every higher surface lies above this. NaN answers no query.

  SurfaceState dry{};
  four::Floats slope_scales{};
  four::Shape shape{};
  /// These two count only if the overlay is active.
  double water = 0;
  float wet_friction = 0;

  /// A linear surface keeps its terms in metres for each step of a position, which saves a query
  /// two multiplications. The factors are powers of two, so no bit of an answer changes.
  template <SurfaceKind kSurface>
  UF_INLINE void set_surface(const four::Shape& read, float slope_scale) noexcept {
    if constexpr (kSurface == SurfaceKind::linear) {
      constexpr float kPerStep = kHeightUnit * kFractionUnit;
      shape.base = read.base * kHeightUnit;
      shape.terms[0] = read.terms[0] * kPerStep;
      shape.terms[1] = read.terms[1] * (kPerStep * kFractionUnit);
      slope_scales = four::in_plan(slope_scale / kPerStep);
    } else {
      shape = read;
      slope_scales = four::in_plan(slope_scale);
    }
  }

  /// Its gradient goes with `slope_scales`.
  template <SurfaceKind kSurface>
  UF_INLINE four::Slope slope_at(four::Longs position) const noexcept {
    if constexpr (kSurface == SurfaceKind::linear) {
      const four::Rise rise = four::linear_rise(shape, four::steps(position << lifts));
      return {shape.base + rise.rise, rise.per_cell};
    } else {
      return four::slope_in<kSurface>(shape, four::fractions(position << lifts));
    }
  }
};

struct KnownCells {
  KnownCells() { guesses.fill(cells.data()); }
  KnownCells(const KnownCells&) = delete;
  KnownCells& operator=(const KnownCells&) = delete;

  /// The query four back was most likely for the same wheel. Starting from its cell lets the
  /// processor read that while it still works the position out.
  UF_INLINE KnownCell*& guess(uint64_t turn) noexcept { return guesses[turn % guesses.size()]; }
  UF_INLINE KnownCell& place_of(Position p) noexcept {
    return cells[(p.y >> shift & 7) * 8 + (p.x >> shift & 7)];
  }

  std::array<KnownCell*, 4> guesses;
  uint64_t shift = 0;  ///< From a position to a square of kKnownSquareMetres.
  std::array<KnownCell, 64> cells;
};

}  // namespace underfoot
