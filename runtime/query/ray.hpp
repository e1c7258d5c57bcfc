// The first surface along a ray. docs/guides/tyres.md states what counts as a hit.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// uf_ray_cast().
uf_ray_hit cast_ray(Cursor& cursor, const uf_ray& ray) noexcept;

}  // namespace underfoot
