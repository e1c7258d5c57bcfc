// A ray takes the first of three paths that can answer it. All three give the same bits.
//
//   cast_packet     in a batch, among rays that lie near each other     ray_packet.cpp
//   cast_short_ray  it ends within a few plain cells                    ray_short.hpp
//   search_ray      every other ray                                     ray_search.cpp
#include "runtime/query/ray.hpp"

#include "runtime/query/ray_packet.hpp"
#include "runtime/query/ray_search.hpp"
#include "runtime/query/ray_short.hpp"

namespace underfoot {

namespace {

bool may_have_moved(const Cursor& cursor) noexcept {
  return cursor.ruts.is_on() || cursor.overlay_stamp().has_earthworks();
}

__attribute__((noinline)) uint32_t refuse_ray(Cursor& cursor, uf_ray_hit& out) noexcept {
  write_miss(NAN, refuse_question<uf_ray_hit>(cursor).status, out);
  return out.status;
}

template <SurfaceKind kSurface>
__attribute__((hot)) uint32_t cast_one_ray(Cursor& cursor, const uf_ray& ray,
                                           uf_ray_hit& out) noexcept {
  AimedRay aimed;
  if (!aim_ray(cursor, ray, aimed)) [[unlikely]]
    return refuse_ray(cursor, out);
  note_rays(cursor, aimed.line, 1);
  if (may_have_moved(cursor) || !cast_short_ray<kSurface>(cursor, ray, aimed, out))
    search_ray(cursor, ray, aimed, out);
  return out.status;
}

constexpr size_t kMostRings = 128;

/// How far apart in the array the rays are that head most nearly the same way. A lidar fires a
/// whole column and then turns a little, so for its rays that is the number of its rings.
size_t stride_of(const uf_ray* rays, size_t n) noexcept {
  size_t stride = 1;
  double least = INFINITY;
  for (size_t at = 1; at <= std::min(kMostRings, n / kLeastPacketRays / 2); ++at) {
    double turn = 0;
    // Halving first keeps the largest directions from overflowing.
    for (int axis = 0; axis < 3; ++axis)
      turn = std::max(turn, std::abs(rays[at].direction[axis] / 2 - rays[0].direction[axis] / 2));
    if (turn < least * 0.9) least = turn, stride = at;
  }
  return stride;
}

template <class Struct>
UF_INLINE void prefetch_packet(const Struct* first) noexcept {
  constexpr size_t kLine = 64;
  for (size_t byte = 0; byte < kPacketRays * sizeof(Struct); byte += kLine)
    __builtin_prefetch(reinterpret_cast<const char*>(first) + byte, 0, 2);
}

uint32_t cast_packet_and_rest(Cursor& cursor, uint32_t count, size_t stride, const uf_ray* rays,
                              uf_ray_hit* out) noexcept {
  PacketResult result;
  if (count >= kLeastPacketRays && !may_have_moved(cursor))
    result = cursor.packet_kernel(cursor, count, stride, rays, out);
  for (RaySet left = first_rays(count) & ~result.answered; left != 0; left &= left - 1) {
    const size_t at = std::countr_zero(left) * stride;
    result.status |= cast_ray(cursor, rays[at], out[at]);
  }
  return result.status;
}

}  // namespace

uint32_t cast_ray(Cursor& cursor, const uf_ray& ray, uf_ray_hit& out) noexcept {
  return cursor.surface == SurfaceKind::linear
             ? cast_one_ray<SurfaceKind::linear>(cursor, ray, out)
             : cast_one_ray<SurfaceKind::smooth>(cursor, ray, out);
}

uint32_t cast_rays(Cursor& cursor, size_t n, const uf_ray* rays, uf_ray_hit* out) noexcept {
  uint32_t status = 0;
  for (size_t first = 0, stride = 1, next_look = 0; first < n; first += stride * kPacketRays) {
    if (first >= next_look) {
      stride = stride_of(rays + first, n - first);
      next_look = first + kMostRings * kPacketRays;
    }
    for (size_t ring = first; ring < std::min(first + stride, n); ++ring) {
      const auto count =
          static_cast<uint32_t>(std::min<size_t>(kPacketRays, (n - ring + stride - 1) / stride));
      // A sweep is larger than the caches, so as many rays as this packet has are fetched for
      // later.
      if (const size_t ahead = first + (stride + ring - first) * kPacketRays;
          ahead + kPacketRays <= n) {
        prefetch_packet(rays + ahead);
        prefetch_packet(out + ahead);
      }
      status |= cast_packet_and_rest(cursor, count, stride, rays + ring, out + ring);
    }
  }
  return status;
}

}  // namespace underfoot
