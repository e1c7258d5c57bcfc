// Arithmetic on as many columns of soil at once as the processor can. It uses no library function,
// so every processor gives the same bits. Highway includes it once for each instruction set.
#if defined(UNDERFOOT_SOIL_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef UNDERFOOT_SOIL_LANES
#undef UNDERFOOT_SOIL_LANES
#else
#define UNDERFOOT_SOIL_LANES
#endif

#include <hwy/highway.h>

#include <cstring>

#include "runtime/query/interpolation.hpp"
#include "shm/soil.hpp"

HWY_BEFORE_NAMESPACE();
namespace underfoot::HWY_NAMESPACE::lanes {

inline constexpr size_t kCount = HWY_TARGET == HWY_AVX2 ? 8 : 4;
using Floats = float __attribute__((vector_size(4 * kCount)));
using Ints = int32_t __attribute__((vector_size(4 * kCount)));
using Words = uint32_t __attribute__((vector_size(4 * kCount)));
using Doubles = double __attribute__((vector_size(8 * kCount)));

template <class Vector, class Value>
UF_INLINE Vector load(const Value* from) noexcept {
  Vector values;
  std::memcpy(&values, from, sizeof values);
  return values;
}
template <class Vector, class Value>
UF_INLINE void store(Vector values, Value* to) noexcept {
  std::memcpy(to, &values, sizeof values);
}

/// The other lanes keep what they had.
template <class Vector, class Value>
UF_INLINE void store_where(Ints holds, Vector values, Value* to) noexcept {
  store(holds ? values : load<Vector>(to), to);
}
UF_INLINE void add_to(Floats more, float* sums) noexcept {
  store(load<Floats>(sums) + more, sums);
}

UF_INLINE Floats all(double value) noexcept {
  return static_cast<float>(value) - Floats{};
}
UF_INLINE Floats min(Floats a, Floats b) noexcept {
  return a < b ? a : b;
}
UF_INLINE Floats max(Floats a, Floats b) noexcept {
  return a > b ? a : b;
}
UF_INLINE Floats abs(Floats a) noexcept {
  return reinterpret_cast<Floats>(reinterpret_cast<Ints>(a) & INT32_MAX);
}
/// `a` in the lanes where a comparison holds, and 0 in the others.
template <class Mask, class Vector>
UF_INLINE Vector where(Mask holds, Vector a) noexcept {
  return reinterpret_cast<Vector>(reinterpret_cast<Mask>(a) & holds);
}
/// Bit n: the comparison holds in lane n.
UF_INLINE unsigned bits(four::Ints holds) noexcept {
#ifdef __SSE2__
  return _mm_movemask_ps(reinterpret_cast<four::Floats>(holds));
#else
  return (holds[0] & 1) | (holds[1] & 2) | (holds[2] & 4) | (holds[3] & 8);
#endif
}
#if HWY_TARGET == HWY_AVX2
UF_INLINE unsigned bits(Ints holds) noexcept {
  return _mm256_movemask_ps(reinterpret_cast<Floats>(holds));
}
#endif
/// RutCode::depth_of(), which is not compiled for vectors this wide.
UF_INLINE Ints depths_of(Words words, RutCode code) noexcept {
  const Words depths = words >> RutCode::kCheckBits;
  const Words checks = (depths * RutCode::kMixer + code.salt) >> (32 - RutCode::kCheckBits);
  return reinterpret_cast<Ints>(where((depths << RutCode::kCheckBits | checks) == words, depths));
}
UF_INLINE Floats sqrt(Floats a) noexcept {
#if HWY_TARGET == HWY_AVX2
  return _mm256_sqrt_ps(a);
#else
  return Floats{std::sqrt(a[0]), std::sqrt(a[1]), std::sqrt(a[2]), std::sqrt(a[3])};
#endif
}
/// Heights, from a level near them.
UF_INLINE Floats above(const double* z, double level) noexcept {
  Doubles heights;
  std::memcpy(&heights, z, sizeof heights);
  return __builtin_convertvector(heights - level, Floats);
}

/// base^exponent to 1 part in 10^5, for a result between 2^-120 and 2^120 and a base above 0.
UF_INLINE Floats pow(Floats base, float exponent) noexcept {
  // The base is 2^e m, with m between the square roots of a half and of two.
  const Ints e = (reinterpret_cast<Ints>(base) - 0x3F3504F3) >> 23;
  const auto m = reinterpret_cast<Floats>(reinterpret_cast<Ints>(base) - e * (1 << 23));
  const Floats t = (m - 1) / (m + 1), tt = t * t;
  const Floats log2_m = t * (2.88539008F + tt * (0.96179669F + tt * 0.59F));
  const Floats power = exponent * (__builtin_convertvector(e, Floats) + log2_m);
  const Ints whole = __builtin_convertvector(power + 127.5F, Ints);
  const Floats f = (power - __builtin_convertvector(whole - 127, Floats)) * 0.69314718F, ff = f * f;
  const Floats exp_f =
      (1 + f) + ff * ((0.5F + f * (1.0F / 6)) + ff * (1.0F / 24 + f * (1.0F / 120)));
  return exp_f * reinterpret_cast<Floats>(whole << 23);
}

}  // namespace underfoot::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
