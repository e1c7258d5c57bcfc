#include "runtime/query/coarse_world.hpp"

#include <array>

#include "format/world/world.hpp"

namespace underfoot {

ColumnSurface coarse_world_surface(std::span<const uint8_t> recipe, PageKey page,
                                   PagePoint at) noexcept {
  const CellRect cells = page.cells();
  const world::CoarseCell coarse = world::coarse_cell(
      world::trusted_recipe(recipe), cells.x0 + static_cast<int32_t>(at.x >> kFractionBits),
      cells.y0 + static_cast<int32_t>(at.y >> kFractionBits));
  std::array<int32_t, kPageStride + 2> posts{coarse.posts[0], coarse.posts[1]};
  posts[kPageStride] = coarse.posts[2];
  posts[kPageStride + 1] = coarse.posts[3];
  // Both this answer and the exact one are interpolated in floats.
  constexpr int32_t kRounding = 4;
  return {interpolate<SurfaceKind::linear>(posts.data(), fraction_of(at.x), fraction_of(at.y)),
          coarse.material, rounded_up((coarse.error + kRounding) * kHeightUnit)};
}

}  // namespace underfoot
