// Height and gradient inside one cell. batch_kernel.cpp repeats each operation in the same order,
// lane by lane, which is what gives scalar and vector code the same bits.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "format/page.hpp"
#include "shm/position.hpp"
#include "shm/shared_value.hpp"

#define UF_INLINE inline __attribute__((always_inline))

namespace underfoot {

/// A position inside a page: six bits of cell above kFractionBits of fraction, on each axis.
struct PagePoint {
  uint32_t x, y;

  UF_INLINE uint32_t post() const noexcept {
    return (y >> kFractionBits) * kPageStride + (x >> kFractionBits) + Sheet::post_index(0, 0);
  }
  UF_INLINE uint32_t cell() const noexcept {
    return (y >> kFractionBits) * kPageCells + (x >> kFractionBits);
  }
};

inline constexpr float kFractionUnit = 1.0F / (1 << kFractionBits);

UF_INLINE float fraction_of(uint32_t coordinate) noexcept {
  return static_cast<float>(static_cast<int32_t>(coordinate & kFractionMask)) * kFractionUnit;
}

struct Height {
  double z;
  float per_cell_x, per_cell_y;  ///< The gradient, in kHeightUnit a cell.
};

/// Wraps, because posts that are being rewritten may hold anything.
UF_INLINE int32_t difference(int32_t a, int32_t b) noexcept {
  return static_cast<int32_t>(static_cast<uint32_t>(a) - static_cast<uint32_t>(b));
}

/// Floats carry only differences from one post, so precision does not depend on altitude.
UF_INLINE double above_post(int32_t post, float rise) noexcept {
  return (static_cast<double>(post) + static_cast<double>(rise)) * kHeightUnit;
}

/// Cubic polynomials in the fraction, highest power first, for the four posts along an axis.
inline constexpr std::array<std::array<float, 4>, 4> kSplineWeights{{
    {-1.0F / 6, 0.5F, -0.5F, 1.0F / 6},
    {0.5F, -1.0F, 0.5F, 0.0F},
    {-0.5F, 0.0F, 0.5F, 0.0F},
    {1.0F / 6, 4.0F / 6, 1.0F / 6, 0.0F},
}};
/// Their derivatives.
inline constexpr std::array<std::array<float, 4>, 3> kSplineSlopes{{
    {-0.5F, 1.5F, -1.5F, 0.5F},
    {1.0F, -2.0F, 1.0F, 0.0F},
    {-0.5F, 0.0F, 0.5F, 0.0F},
}};

namespace four {

using Floats = float __attribute__((vector_size(16)));
using Ints = int32_t __attribute__((vector_size(16)));
using Words = uint32_t __attribute__((vector_size(16)));

UF_INLINE Floats of(const std::array<float, 4>& values) noexcept {
  return Floats{values[0], values[1], values[2], values[3]};
}

UF_INLINE Floats weights(float t) noexcept {
  return ((of(kSplineWeights[0]) * t + of(kSplineWeights[1])) * t + of(kSplineWeights[2])) * t +
         of(kSplineWeights[3]);
}

UF_INLINE Floats slopes(float t) noexcept {
  return (of(kSplineSlopes[0]) * t + of(kSplineSlopes[1])) * t + of(kSplineSlopes[2]);
}

UF_INLINE Floats rises(const int32_t* row, int32_t base) noexcept {
  std::array<int32_t, 4> posts;
  copy_racing(posts.data(), row, posts.size());
  const Words rise = std::bit_cast<Words>(posts) - static_cast<uint32_t>(base);
  return __builtin_convertvector(std::bit_cast<Ints>(rise), Floats);
}

UF_INLINE Floats mix(const std::array<Floats, 4>& rows, Floats by) noexcept {
  return (rows[0] * by[0] + rows[1] * by[1]) + (rows[2] * by[2] + rows[3] * by[3]);
}

UF_INLINE float sum(Floats v) noexcept {
  const Floats halves = v + __builtin_shufflevector(v, v, 2, 3, 2, 3);
  return halves[0] + halves[1];
}

}  // namespace four

/// `post` is the cell's south-west corner.
template <SurfaceKind kSurface>
UF_INLINE Height interpolate(const int32_t* post, float fx, float fy) noexcept {
  const int32_t base = read_racing(post);
  if constexpr (kSurface == SurfaceKind::linear) {
    const int32_t north_west = read_racing(post + kPageStride);
    const int32_t south_rise = difference(read_racing(post + 1), base);
    const int32_t north_rise = difference(read_racing(post + kPageStride + 1), north_west);
    const auto east = static_cast<float>(south_rise);
    const auto north = static_cast<float>(difference(north_west, base));
    const auto twist = static_cast<float>(difference(north_rise, south_rise));
    const float per_cell_y = north + twist * fx;
    return {above_post(base, east * fx + per_cell_y * fy), east + twist * fy, per_cell_y};
  } else {
    const std::array rows{four::rises(post - kPageStride - 1, base), four::rises(post - 1, base),
                          four::rises(post + kPageStride - 1, base),
                          four::rises(post + 2 * kPageStride - 1, base)};
    const four::Floats columns = four::mix(rows, four::weights(fy));
    const four::Floats across = four::weights(fx);
    return {above_post(base, four::sum(columns * across)), four::sum(columns * four::slopes(fx)),
            four::sum(four::mix(rows, four::slopes(fy)) * across)};
  }
}

struct Normal {
  float x, y, z;
};

/// `slope_scale` is kHeightUnit over the spacing.
UF_INLINE Normal normal_of(const Height& height, float slope_scale) noexcept {
  // Subtracting from zero, unlike negating, gives level ground +0.
  const float x = 0.0F - height.per_cell_x * slope_scale,
              y = 0.0F - height.per_cell_y * slope_scale;
  const float z = 1.0F / std::sqrt((x * x + y * y) + 1.0F);
  return {x * z, y * z, z};
}

}  // namespace underfoot
