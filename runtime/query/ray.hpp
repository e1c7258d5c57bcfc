// The first surface along a ray. docs/guides/tyres.md states what counts as a hit.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// uf_ray_cast(). It writes the whole of `out`, and refuses a ray of any other size than uf_ray's.
uint32_t cast_ray(Cursor& cursor, const uf_ray& ray, uf_ray_hit& out) noexcept;

/// uf_ray_cast_batch(), likewise.
uint32_t cast_rays(Cursor& cursor, size_t n, const uf_ray* rays, uf_ray_hit* out) noexcept;

}  // namespace underfoot
