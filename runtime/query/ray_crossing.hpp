// Where a ray passes from one side of a surface to the other.
#pragma once

#include <optional>

#include "format/kerb.hpp"
#include "runtime/query/ray_gaps.hpp"

namespace underfoot {

/// Surfaces of two cells that are this near at their border are one surface with a step in it.
/// Decks are much further apart than this, so it can be generous.
inline constexpr double kLargestStep = 2 * kKerbHeight;
/// A lower step is only rounding at a seam, so a hit on it gets the normal of the surface.
inline constexpr double kLeastWall = 1e-3;

struct Crossing {
  uint32_t surface;
  double at;  ///< From 0 to 1 over the cell's stretch.
  bool from_below;
  double step = 0;  ///< On a wall: how much higher the surface is than before it.
};

UF_INLINE std::optional<Crossing> cross_inside(const auto& gaps) noexcept {
  std::optional<Crossing> first;
  for (uint32_t s = 0; s < gaps.count; ++s) {
    if (gaps.is_on_face(s)) continue;
    const auto& own = gaps.of[s];
    if (std::abs(own[0]) > reach_of(own)) continue;
    auto gap = own;
    const bool from_below = gap[0] < 0;
    for (double& term : gap) term = from_below ? -term : term;
    const auto root = gap[0] == 0 ? std::optional(0.0) : gaps.root_of(gap);
    if (root && (!first || *root < first->at)) first = Crossing{s, *root, from_below};
  }
  return first;
}

/// Whether the ray changes sides at the border between two cells or pieces. It crossed nothing in
/// the one before, so its side there is the one that it entered on, however the gap at the exit is
/// rounded.
template <SurfaceKind kSurface>
UF_INLINE std::optional<Crossing> cross_border(const Gaps<kSurface>& before,
                                               const Gaps<kSurface>& after) noexcept {
  if (before.count == 0 || after.count == 0) return {};
  const auto is_under = [](const auto& gap) { return gap[0] < 0; };
  if (before.count + after.count == 2 && is_under(before.of[0]) == is_under(after.of[0])) return {};

  std::array<double, kMaxSheets> left, entered;
  for (uint32_t s = 0; s < before.count; ++s) left[s] = value_at(before.of[s], 1);
  for (uint32_t s = 0; s < after.count; ++s) entered[s] = after.of[s][0];
  const auto nearest = [](const auto& gaps, uint32_t count, double to) {
    uint32_t best = 0;
    for (uint32_t s = 1; s < count; ++s) {
      if (std::abs(gaps[s] - to) < std::abs(gaps[best] - to)) best = s;
    }
    return best;
  };
  const double doubt = before.error + after.error;
  const auto crossing = [&](uint32_t old, uint32_t now) -> std::optional<Crossing> {
    if (is_under(before.of[old]) == is_under(after.of[now])) return {};
    // A mesh has the walls that its faces give it, and no others.
    if (before.is_on_face(old) && after.is_on_face(now)) return {};
    const double step = left[old] - entered[now];
    return Crossing{now, 0, is_under(before.of[old]),
                    std::abs(step) > kLeastWall + doubt ? step : 0};
  };
  for (uint32_t now = 0; now < after.count; ++now) {
    const uint32_t old = nearest(left, before.count, entered[now]);
    if (std::abs(left[old] - entered[now]) > kLargestStep + doubt) continue;
    if (nearest(entered, after.count, left[old]) != now) continue;
    if (const auto found = crossing(old, now)) return found;
  }
  // Everything under the lowest surface is solid, so a step of any height in that surface is a
  // wall.
  return crossing(
      std::max_element(left.begin(), left.begin() + before.count) - left.begin(),
      std::max_element(entered.begin(), entered.begin() + after.count) - entered.begin());
}

}  // namespace underfoot
