// The surface of an endless world at a point whose page is not resident.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/query/column.hpp"

namespace underfoot {

/// From the largest octaves, with a bound on what the rest could add. The loader has checked
/// `recipe`. Real-time.
ColumnSurface coarse_world_surface(std::span<const uint8_t> recipe, PageKey page,
                                   PagePoint at) noexcept;

}  // namespace underfoot
