#include "compiler/pages/held_heights.hpp"

#include <algorithm>
#include <cmath>

#include "format/spline.hpp"

namespace underfoot {

Surface HeldHeights::of(Surface surface, Point p) {
  if (surface.field == nullptr) return surface;
  const Point at = frame_.in_cells(p);
  const auto cell_of = [](double cells) {
    return std::clamp(static_cast<int32_t>(std::floor(cells)), 0, kPageCells - 1);
  };
  const int32_t i = cell_of(at.x), j = cell_of(at.y);
  const int apron = around_.apron();
  const CellRect read = widened(only(page_.x0 + i, page_.y0 + j), apron, 1 + apron);
  const std::tuple key{surface.field, i, j};
  auto posts = posts_.find(key);
  if (posts == posts_.end())
    posts = posts_.emplace(key, seams_.settled_posts(*surface.field, around_, Mask(read, 1))).first;

  const auto shares = [&](double t) {
    return apron > 0 ? spline_weights(t) : std::array<double, 4>{1 - t, t, 0, 0};
  };
  const auto height_at = [&](double east, double north) {
    const auto across = shares(at.x - i + east), up = shares(at.y - j + north);
    double z = 0;
    for_each_in(read, [&](int32_t x, int32_t y) {
      z += across[x - read.x0] * up[y - read.y0] * posts->second(x, y);
    });
    return z;
  };
  constexpr double kStep = 1e-5;
  const double z = height_at(0, 0), run = kStep * frame_.spacing();
  surface.z = z + surface.plane.height_at(p);
  surface.dzdx = static_cast<float>((height_at(kStep, 0) - z) / run + surface.plane.dzdx);
  surface.dzdy = static_cast<float>((height_at(0, kStep) - z) / run + surface.plane.dzdy);
  return surface;
}

}  // namespace underfoot
