// Height and gradient inside one cell. batch_kernel.cpp repeats each operation in the same order,
// lane by lane, which is what gives scalar and vector code the same bits.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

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

inline constexpr uint32_t kPagePointMask = (1U << (kFractionBits + kPageShift)) - 1;
inline constexpr float kFractionUnit = 1.0F / (1 << kFractionBits);

struct Height {
  double z;
  float per_cell_x, per_cell_y;  ///< The gradient, in kHeightUnit a cell.
};

/// Floats carry only differences from one post, so precision does not depend on altitude.
UF_INLINE double above_post(double post, float rise) noexcept {
  return (post + static_cast<double>(rise)) * kHeightUnit;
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

/// Asks for every row of posts that the cell with this south-west post reads.
template <SurfaceKind kSurface>
UF_INLINE void prefetch_cell(const int32_t* post) noexcept {
  constexpr int kApron = apron_of(kSurface);
#pragma GCC unroll 4
  for (int row = -kApron; row <= 1 + kApron; ++row) __builtin_prefetch(post + row * kPageStride);
}

/// The short vectors that every processor has. One point is answered in these, because moving
/// values between integer and floating-point registers is what its time would otherwise go on.
namespace four {

using Floats = float __attribute__((vector_size(16)));
using Ints = int32_t __attribute__((vector_size(16)));
using Words = uint32_t __attribute__((vector_size(16)));
using Doubles = double __attribute__((vector_size(16)));
using Longs = uint64_t __attribute__((vector_size(16)));

UF_INLINE Floats of(const std::array<float, 4>& values) noexcept {
  return Floats{values[0], values[1], values[2], values[3]};
}

template <int kLane>
UF_INLINE Floats lane(Floats v) noexcept {
  return __builtin_shufflevector(v, v, kLane, kLane, kLane, kLane);
}

/// For this and the next, GCC would use four instructions in place of one if either is a constant.
UF_INLINE Floats least(Floats a, Floats b) noexcept {
#ifdef __SSE2__
  return _mm_min_ps(a, b);
#else
  return a < b ? a : b;
#endif
}

UF_INLINE Floats most(Floats a, Floats b) noexcept {
#ifdef __SSE2__
  return _mm_max_ps(a, b);
#else
  return a > b ? a : b;
#endif
}

/// Differences of posts are taken as unsigned words, because posts that are being rewritten may
/// hold anything, and signed overflow would be undefined.
UF_INLINE Floats to_floats(Words v) noexcept {
  return __builtin_convertvector(std::bit_cast<Ints>(v), Floats);
}

UF_INLINE double first_as_double(Words v) noexcept {
#ifdef __SSE2__
  // Left to itself, the compiler moves the value through an integer register, which is slower.
  return _mm_cvtsd_f64(_mm_cvtepi32_pd(reinterpret_cast<__m128i>(v)));
#else
  return static_cast<int32_t>(v[0]);
#endif
}

UF_INLINE Floats weights(Floats t) noexcept {
  return ((of(kSplineWeights[0]) * t + of(kSplineWeights[1])) * t + of(kSplineWeights[2])) * t +
         of(kSplineWeights[3]);
}

UF_INLINE Floats slopes(Floats t) noexcept {
  return (of(kSplineSlopes[0]) * t + of(kSplineSlopes[1])) * t + of(kSplineSlopes[2]);
}

UF_INLINE Words four_posts(const int32_t* row) noexcept {
  std::array<int32_t, 4> posts;
  copy_racing(posts.data(), row, posts.size());
  return std::bit_cast<Words>(posts);
}

/// As a double, so that the compiler loads them straight into a vector register.
UF_INLINE double two_posts(const int32_t* row) noexcept {
  std::array<int32_t, 2> posts;
  copy_racing(posts.data(), row, posts.size());
  return std::bit_cast<double>(posts);
}

UF_INLINE Floats mix(const std::array<Floats, 4>& rows, Floats by) noexcept {
  return (rows[0] * lane<0>(by) + rows[1] * lane<1>(by)) +
         (rows[2] * lane<2>(by) + rows[3] * lane<3>(by));
}

/// The sum of a's lanes and the sum of b's, in the first two lanes.
UF_INLINE Floats sums(Floats a, Floats b) noexcept {
  const Floats halves =
      __builtin_shufflevector(a, b, 0, 4, 1, 5) + __builtin_shufflevector(a, b, 2, 6, 3, 7);
  return halves + __builtin_shufflevector(halves, halves, 2, 3, 2, 3);
}

/// The place in a cell, in kFractionUnit and in the order y, x, y, x. `point` has been shifted so
/// that its fractions of a cell are its top bits.
UF_INLINE Floats steps(Longs point) noexcept {
  const auto words = std::bit_cast<Words>(point);
  return to_floats(__builtin_shufflevector(words, words, 3, 1, 3, 1) >> (32 - kFractionBits));
}

UF_INLINE Floats fractions(Longs point) noexcept {
  return steps(point) * kFractionUnit;
}

UF_INLINE Floats fractions(PagePoint at) noexcept {
  return fractions(Longs{at.x, at.y} << (64 - kFractionBits));
}

/// A Height with its gradient in the first two lanes.
struct Slope {
  double z;
  Floats per_cell;
};

/// A surface inside one cell, as differences from its south-west post. A linear one uses two terms.
struct Shape {
  double base;
  std::array<Floats, 4> terms;
};

/// `post` is the cell's south-west corner.
template <SurfaceKind kSurface>
UF_INLINE void read_shape(const int32_t* post, Shape& out) noexcept {
  if constexpr (kSurface == SurfaceKind::linear) {
    const auto corners =
        std::bit_cast<Words>(Doubles{two_posts(post), two_posts(post + kPageStride)});
    // The rises along the south, west, north and east edges.
    const Floats edges = to_floats(__builtin_shufflevector(corners, corners, 1, 2, 3, 3) -
                                   __builtin_shufflevector(corners, corners, 0, 0, 2, 1));
    out.base = first_as_double(corners);
    out.terms[0] = edges;
    out.terms[1] = __builtin_shufflevector(edges, edges, 2, 3, 2, 3) - edges;
  } else {
    const Words own_row = four_posts(post - 1);
    const Words base = __builtin_shufflevector(own_row, own_row, 1, 1, 1, 1);
    out.base = first_as_double(base);
    out.terms = {to_floats(four_posts(post - kPageStride - 1) - base), to_floats(own_row - base),
                 to_floats(four_posts(post + kPageStride - 1) - base),
                 to_floats(four_posts(post + 2 * kPageStride - 1) - base)};
  }
}

/// A Slope above its shape's base.
struct Rise {
  float rise;
  Floats per_cell;
};

UF_INLINE Rise linear_rise(const Shape& shape, Floats yx) noexcept {
  const Floats edges = shape.terms[0], per_cell = edges + shape.terms[1] * yx;
  const Floats rises = __builtin_shufflevector(per_cell, edges, 1, 1, 4, 4) * yx;
  return {rises[3] + rises[0], per_cell};
}

template <SurfaceKind kSurface>
UF_INLINE Slope slope_in(const Shape& shape, Floats yx) noexcept {
  if constexpr (kSurface == SurfaceKind::linear) {
    const Rise rise = linear_rise(shape, yx);
    return {above_post(shape.base, rise.rise), rise.per_cell};
  } else {
    const Floats fx = lane<1>(yx), fy = lane<0>(yx);
    const Floats columns = mix(shape.terms, weights(fy)), across = weights(fx);
    const Floats heights = columns * across;
    return {above_post(shape.base, sums(heights, heights)[0]),
            sums(columns * slopes(fx), mix(shape.terms, slopes(fy)) * across)};
  }
}

template <SurfaceKind kSurface>
UF_INLINE Slope interpolate(const int32_t* post, Floats yx) noexcept {
  Shape shape;
  read_shape<kSurface>(post, shape);
  return slope_in<kSurface>(shape, yx);
}

UF_INLINE Floats in_plan(float value) noexcept {
  return Floats{value, value, 0, 0};
}

/// The unit normal, and 0 in the last lane. `slope_scales` is kHeightUnit over the spacing,
/// in_plan().
UF_INLINE Floats normal(Floats per_cell, Floats slope_scales) noexcept {
  const Floats slope = per_cell * slope_scales, squares = slope * slope;
  // Subtracting from zero, unlike negating, gives level ground +0.
  return (Floats{0, 0, 1, 0} - slope) / std::sqrt((squares[0] + 1.0F) + squares[1]);
}

}  // namespace four

UF_INLINE Height height_from(const four::Slope& slope) noexcept {
  return {slope.z, slope.per_cell[0], slope.per_cell[1]};
}

template <SurfaceKind kSurface>
UF_INLINE Height interpolate(const int32_t* post, PagePoint at) noexcept {
  return height_from(four::interpolate<kSurface>(post, four::fractions(at)));
}

}  // namespace underfoot
