// What grows on the dry ground of an endless world.
#pragma once

#include <algorithm>
#include <cstdint>

#include "format/material.hpp"
#include "format/world/ground.hpp"

namespace underfoot::world {

/// The built-in materials that generated ground uses, by their stable ids.
enum Ground : uint8_t {
  kDirt = 0,
  kGrass = 5,
  kShrub = 6,
  kForest = 7,
  kSand = 8,
  kMud = 9,
  kSnow = 10,
  kRock = 12,
  kWater = kWaterMaterial,
};

/// The cover noise lies strictly within this of 0.
inline constexpr int32_t kCoverLimit = 4 * kOne;

/// How well plants do at positions `step` apart from `corner`. Real-time for a small N.
template <int N>
void sample_cover(const Recipe& recipe, Position corner, int64_t step, Square<N>& cover) {
  auto noise_room = scratch_square<N>();
  Square<N>& noise = *noise_room;
  cover.fill(0);
  for (int octave = 0; octave < 4; ++octave) {
    sample_noise<N>(octave_of(recipe, kCover + octave, 9 - 2 * octave), corner, step, noise);
    for (int k = 0; k < N * N; ++k) cover[k] += noise[k] >> octave;
  }
}

constexpr Ground plants_of(const Recipe& recipe, int32_t cover) {
  if (cover > recipe.forest_threshold) return kForest;
  if (cover > recipe.forest_threshold - kOne / 10) return kShrub;
  return cover > -kOne * 5 / 8 ? kGrass : kDirt;
}

/// Vegetation density in hundredths.
constexpr int vegetation_of(const Recipe& recipe, Ground ground, int32_t cover) {
  switch (ground) {
    case kForest:
      return 80 + static_cast<int>(std::min<int64_t>(
                      20, (int64_t{cover} - recipe.forest_threshold) * 40 / kOne));
    case kShrub:
      return 40;
    case kGrass:
      return 15;
    case kMud:
    case kDirt:
      return 5;
    default:
      return 0;
  }
}

}  // namespace underfoot::world
