// Four rays at a time, in vectors of doubles. ray_packet.cpp includes this once for each
// instruction set, which is why it has Highway's kind of include guard.
#if defined(UNDERFOOT_RAY_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef UNDERFOOT_RAY_LANES
#undef UNDERFOOT_RAY_LANES
#else
#define UNDERFOOT_RAY_LANES
#endif

#include <hwy/highway.h>

#include "runtime/query/ray_packet.hpp"

HWY_BEFORE_NAMESPACE();
namespace underfoot::HWY_NAMESPACE::lanes {

inline constexpr uint32_t kLanes = 4, kQuads = kPacketRays / kLanes;
using Doubles = double __attribute__((vector_size(32)));
/// What a comparison of Doubles gives: all bits or none in each lane.
using Mask = decltype(Doubles{} < Doubles{});

UF_INLINE Doubles all(double value) noexcept {
  return Doubles{value, value, value, value};
}

#if HWY_TARGET == HWY_AVX2
UF_INLINE Doubles min(Doubles a, Doubles b) noexcept {
  return _mm256_min_pd(b, a);
}
UF_INLINE Doubles max(Doubles a, Doubles b) noexcept {
  return _mm256_max_pd(b, a);
}
UF_INLINE Doubles sqrt(Doubles v) noexcept {
  return _mm256_sqrt_pd(v);
}
UF_INLINE four::Floats sqrt(four::Floats v) noexcept {
  return _mm_sqrt_ps(v);
}
UF_INLINE Doubles widen(four::Floats v) noexcept {
  return _mm256_cvtps_pd(v);
}
UF_INLINE Doubles widen(four::Ints v) noexcept {
  return _mm256_cvtepi32_pd(reinterpret_cast<__m128i>(v));
}
UF_INLINE Doubles choose(Mask mask, Doubles yes, Doubles no) noexcept {
  return _mm256_blendv_pd(no, yes, reinterpret_cast<Doubles>(mask));
}
UF_INLINE uint32_t bits_of(Mask mask) noexcept {
  return _mm256_movemask_pd(reinterpret_cast<Doubles>(mask));
}
#else
UF_INLINE Doubles choose(Mask mask, Doubles yes, Doubles no) noexcept {
  return reinterpret_cast<Doubles>((mask & reinterpret_cast<Mask>(yes)) |
                                   (~mask & reinterpret_cast<Mask>(no)));
}
/// As std::min and std::max, which keep the first of two zeros.
UF_INLINE Doubles min(Doubles a, Doubles b) noexcept {
  return choose(b < a, b, a);
}
UF_INLINE Doubles max(Doubles a, Doubles b) noexcept {
  return choose(a < b, b, a);
}
UF_INLINE Doubles sqrt(Doubles v) noexcept {
  return Doubles{std::sqrt(v[0]), std::sqrt(v[1]), std::sqrt(v[2]), std::sqrt(v[3])};
}
UF_INLINE four::Floats sqrt(four::Floats v) noexcept {
  return four::Floats{std::sqrt(v[0]), std::sqrt(v[1]), std::sqrt(v[2]), std::sqrt(v[3])};
}
UF_INLINE Doubles widen(four::Floats v) noexcept {
  return __builtin_convertvector(v, Doubles);
}
UF_INLINE Doubles widen(four::Ints v) noexcept {
  return __builtin_convertvector(v, Doubles);
}
UF_INLINE uint32_t bits_of(Mask mask) noexcept {
  return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
}
#endif

UF_INLINE Doubles abs(Doubles v) noexcept {
  return reinterpret_cast<Doubles>(reinterpret_cast<Mask>(v) & INT64_MAX);
}

UF_INLINE Mask mask_of(uint32_t bits) noexcept {
  constexpr Mask kEach{1, 2, 4, 8};
  return (kEach & bits) == kEach;
}

UF_INLINE double least(Doubles v) noexcept {
  v = min(v, __builtin_shufflevector(v, v, 2, 3, 0, 1));
  return std::min(v[0], v[1]);
}

UF_INLINE double most(Doubles v) noexcept {
  v = max(v, __builtin_shufflevector(v, v, 2, 3, 0, 1));
  return std::max(v[0], v[1]);
}

/// Four points or directions. The operations are those of Vec3, in the same order.
struct Vectors {
  Doubles x, y, z;

  UF_INLINE Vectors operator+(const Vectors& v) const noexcept {
    return {x + v.x, y + v.y, z + v.z};
  }
  UF_INLINE Vectors operator-(const Vectors& v) const noexcept {
    return {x - v.x, y - v.y, z - v.z};
  }
  UF_INLINE Vectors operator*(Doubles by) const noexcept { return {x * by, y * by, z * by}; }
  UF_INLINE Vectors unit() const noexcept { return *this * (1 / sqrt(x * x + y * y + z * z)); }
};

UF_INLINE Vectors min(const Vectors& a, const Vectors& b) noexcept {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}

UF_INLINE Vectors max(const Vectors& a, const Vectors& b) noexcept {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

/// Row k has lane k of each of the four vectors.
UF_INLINE void transpose(Doubles a, Doubles b, Doubles c, Doubles d,
                         Doubles (&rows)[kLanes]) noexcept {
  const Doubles even = __builtin_shufflevector(a, b, 0, 4, 2, 6),
                odd = __builtin_shufflevector(a, b, 1, 5, 3, 7);
  const Doubles next_even = __builtin_shufflevector(c, d, 0, 4, 2, 6),
                next_odd = __builtin_shufflevector(c, d, 1, 5, 3, 7);
  rows[0] = __builtin_shufflevector(even, next_even, 0, 1, 4, 5);
  rows[1] = __builtin_shufflevector(odd, next_odd, 0, 1, 4, 5);
  rows[2] = __builtin_shufflevector(even, next_even, 2, 3, 6, 7);
  rows[3] = __builtin_shufflevector(odd, next_odd, 2, 3, 6, 7);
}

UF_INLINE Vectors cross(const Vectors& a, const Vectors& b) noexcept {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

UF_INLINE Doubles dot(const Vectors& a, const Vectors& b) noexcept {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

UF_INLINE Vectors choose(Mask mask, const Vectors& yes, const Vectors& no) noexcept {
  return {choose(mask, yes.x, no.x), choose(mask, yes.y, no.y), choose(mask, yes.z, no.z)};
}

/// Four consecutive rays of a packet, some of which are in a set.
struct Quad {
  uint32_t first;  ///< A multiple of kLanes.
  uint32_t bits;   ///< Those of the four that are in the set.

  UF_INLINE RaySet rays(uint32_t some) const noexcept { return RaySet{some & bits} << first; }
  UF_INLINE RaySet rays(Mask some) const noexcept { return rays(bits_of(some)); }
};

/// Takes the first quad out of a set that is not empty.
UF_INLINE Quad take_quad(RaySet& set) noexcept {
  const uint32_t first = std::countr_zero(set) & -kLanes;
  const Quad quad{first, static_cast<uint32_t>(set >> first & 15)};
  set &= ~(RaySet{15} << first);
  return quad;
}

}  // namespace underfoot::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
