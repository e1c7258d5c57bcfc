// Arithmetic on four columns of soil at once. It uses no library function, so every processor gives
// the same bits.
#pragma once

#include <bit>

#include "runtime/query/interpolation.hpp"

namespace underfoot::lanes {

using four::Floats;
using four::Ints;
using four::Words;

UF_INLINE Floats all(double value) noexcept {
  const auto single = static_cast<float>(value);
  return Floats{single, single, single, single};
}
UF_INLINE Floats min(Floats a, Floats b) noexcept {
  return a < b ? a : b;
}
UF_INLINE Floats max(Floats a, Floats b) noexcept {
  return a > b ? a : b;
}
UF_INLINE Floats abs(Floats a) noexcept {
  return std::bit_cast<Floats>(std::bit_cast<Ints>(a) & INT32_MAX);
}
/// `a` in the lanes where a comparison holds, and 0 in the others.
UF_INLINE Floats where(Ints holds, Floats a) noexcept {
  return std::bit_cast<Floats>(std::bit_cast<Ints>(a) & holds);
}
/// Bit n: the comparison holds in lane n.
UF_INLINE unsigned bits(Ints holds) noexcept {
#ifdef __SSE2__
  return _mm_movemask_ps(std::bit_cast<Floats>(holds));
#else
  return (holds[0] & 1) | (holds[1] & 2) | (holds[2] & 4) | (holds[3] & 8);
#endif
}
UF_INLINE Floats sqrt(Floats a) noexcept {
#ifdef __SSE2__
  return _mm_sqrt_ps(a);
#else
  return Floats{std::sqrt(a[0]), std::sqrt(a[1]), std::sqrt(a[2]), std::sqrt(a[3])};
#endif
}
UF_INLINE double sum(Floats a) noexcept {
  return (double{a[0]} + a[1]) + (double{a[2]} + a[3]);
}

/// base^exponent to 1 part in 10^5, for a result between 2^-120 and 2^120 and a base above 0.
UF_INLINE Floats pow(Floats base, Floats exponent) noexcept {
  // The base is 2^e m, with m between the square roots of a half and of two.
  const Ints e = (std::bit_cast<Ints>(base) - 0x3F3504F3) >> 23;
  const auto m = std::bit_cast<Floats>(std::bit_cast<Ints>(base) - e * (1 << 23));
  const Floats t = (m - 1) / (m + 1), tt = t * t;
  const Floats log2_m = t * (2.88539008F + tt * (0.96179669F + tt * 0.59F));
  const Floats power = exponent * (__builtin_convertvector(e, Floats) + log2_m);
  const Ints whole = __builtin_convertvector(power + 127.5F, Ints);
  const Floats f = (power - __builtin_convertvector(whole - 127, Floats)) * 0.69314718F, ff = f * f;
  const Floats exp_f =
      (1 + f) + ff * ((0.5F + f * (1.0F / 6)) + ff * (1.0F / 24 + f * (1.0F / 120)));
  return exp_f * std::bit_cast<Floats>(whole << 23);
}

}  // namespace underfoot::lanes
