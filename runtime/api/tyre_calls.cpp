// The C API's wheel contact and ray casts.
#include "runtime/api/boundary.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/query/contact.hpp"
#include "runtime/query/ray.hpp"

using namespace underfoot;

namespace {

/// For arrays whose structs are of an older or newer size. The first of each gives its stride.
uint32_t cast_resized_rays(Cursor& cursor, size_t n, const uf_ray* rays, uf_ray_hit* out) {
  constexpr size_t kChunk = 16;
  const size_t hit_size = out->struct_size;
  const size_t ray_size =
      rays != nullptr && is_struct_size(rays->struct_size) ? rays->struct_size : 0;
  uint32_t status = 0;
  for (size_t first = 0; first < n; first += kChunk) {
    const size_t count = std::min(kChunk, n - first);
    std::array<uf_ray, kChunk> whole{};
    std::array<uf_ray_hit, kChunk> hits;
    for (size_t k = 0; k < count && ray_size != 0; ++k) {
      std::memcpy(&whole[k], reinterpret_cast<const char*>(rays) + (first + k) * ray_size,
                  std::min(ray_size, sizeof(uf_ray)));
      whole[k].struct_size = whole[k].struct_size == ray_size ? sizeof(uf_ray) : 0;
    }
    status |= cast_rays(cursor, count, whole.data(), hits.data());
    for (size_t k = 0; k < count; ++k) {
      hits[k].struct_size = hit_size;
      std::memcpy(reinterpret_cast<char*>(out) + (first + k) * hit_size, &hits[k],
                  std::min(hit_size, sizeof(uf_ray_hit)));
    }
  }
  return status;
}

bool has_own_size(const auto* given) {
  return given != nullptr && given->struct_size == sizeof *given;
}

}  // namespace

uint32_t uf_wheel_contact(uf_cursor* cursor, const uf_wheel* wheel, uf_contact* out) {
  return answer_sized(*cursor, wheel, out, wheel_contact, "uf_wheel_contact");
}

uint32_t uf_ray_cast(uf_cursor* cursor, const uf_ray* ray, uf_ray_hit* out) {
  if (has_own_size(ray) && has_own_size(out)) [[likely]]
    return cast_ray(*cursor, *ray, *out);
  return uf_ray_cast_batch(cursor, 1, ray, out);
}

uint32_t uf_ray_cast_batch(uf_cursor* cursor, size_t n, const uf_ray* rays, uf_ray_hit* out) {
  if (n == 0) return 0;
  if (out == nullptr || !is_struct_size(out->struct_size)) return UF_BAD_INPUT;
  if (has_own_size(rays) && has_own_size(out)) return cast_rays(*cursor, n, rays, out);
  return cast_resized_rays(*cursor, n, rays, out);
}
