// The path of a ray that is right for every ray, and so the slowest.
#pragma once

#include "runtime/query/ray_aim.hpp"

namespace underfoot {

/// Writes the whole of `out`. It does not note the ray for the loader.
void search_ray(Cursor& cursor, const uf_ray& ray, const AimedRay& aimed, uf_ray_hit& out) noexcept;

}  // namespace underfoot
