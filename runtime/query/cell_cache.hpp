// A wheel stays in one cell for many ticks, so a cursor keeps private copies of the cells that it
// answered from. Terrain never changes, so a copy stays true after its page has been evicted.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "runtime/query/answer.hpp"

namespace underfoot {

/// The cache has an entry for each of 8 x 8 squares, of between half this size and this size. Two
/// wheels of a vehicle seldom lie in one such square, so they do not evict each other.
inline constexpr double kCacheSquareMetres = 1.4;

/// Four lines, in steps of a position from the corner of a cell. Those that are all 0 hold every
/// point.
struct PieceSides {
  four::Floats a{}, b{}, c{};

  /// `yx` comes from four::steps().
  UF_INLINE bool hold(four::Floats yx) const noexcept {
    const four::Floats distances = a * four::lane<1>(yx) + (b * four::lane<0>(yx) + c);
#ifdef __SSE2__
    return _mm_movemask_ps(distances) == 0;
#else
    const auto signs = std::bit_cast<four::Longs>(distances < 0);
    return (signs[0] | signs[1]) == 0;
#endif
  }
};

/// One surface over a square that lies in one cell, one zone and one leaf, under one overlay. In a
/// cut cell it serves only the part of that square which is within its `sides`.
struct alignas(64) CachedCell {
  four::Longs inside{};           ///< Any position in the square.
  four::Longs square_mask{};      ///< The bits that all positions in the square share.
  four::Longs fraction_shifts{};  ///< As in RecentZone.
  uint64_t stamp = 0;             ///< Of the overlay that `conditions` came from.
  /// Every higher surface lies above this. An unused entry keeps this value, so it serves no query.
  double ceiling = -INFINITY;
  Conditions conditions;
  four::Floats slope_scales{};
  four::Shape shape{};
  PieceSides sides;
  bool is_piece = false;
  /// Only queries on moved ground set these two, so that no others pay for them. If the copy is of
  /// the lowest surface and `inside` is still `ground_at`, it is outdoor ground with this cell.
  uint16_t ground_cell = 0;
  four::Longs ground_at{};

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
      const four::Rise rise = four::linear_rise(shape, four::steps(position << fraction_shifts));
      return {shape.base + rise.rise, rise.per_cell};
    } else {
      return four::slope_in<kSurface>(shape, four::fractions(position << fraction_shifts));
    }
  }
};

struct CellCache {
  CellCache() { predictions.fill(cells.data()); }
  CellCache(const CellCache&) = delete;
  CellCache& operator=(const CellCache&) = delete;

  /// A vehicle asks for its four wheels in turn, so a query is most likely in the same cell as the
  /// fourth before it. The processor can read that cell while it still works out the position.
  UF_INLINE CachedCell*& predicted(uint64_t turn) noexcept {
    return predictions[turn % predictions.size()];
  }
  UF_INLINE CachedCell& place_of(Position p) noexcept {
    return cells[(p.y >> shift & 7) * 8 + (p.x >> shift & 7)];
  }

  std::array<CachedCell*, 4> predictions;
  uint64_t shift = 0;  ///< From a position to a square of kCacheSquareMetres.
  std::array<CachedCell, 64> cells;
};

}  // namespace underfoot
