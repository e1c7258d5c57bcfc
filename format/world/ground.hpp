// The bare ground of an endless world, before lakes, ponds and streams.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "format/world/noise.hpp"
#include "format/world/recipe.hpp"

namespace underfoot::world {

/// What each key that is derived from a world's seed is for. An octave adds its place in its list.
enum Use : uint64_t {
  kUplands = 0,
  kRuggedness = 10,
  kValleys = 20,
  kDetail = 30,
  kCover = 50,
  kPonds = 60,
  kMeanders = 61,
  kSurvey = 70,
};

struct OctaveScale {
  int metres_shift;   ///< Its lattice is 2^this metres wide.
  int32_t amplitude;  ///< In 32768ths of the relief.
};

inline constexpr std::array<OctaveScale, 2> kUplandOctaves{{{11, 11000}, {9, 10000}}};
inline constexpr std::array<OctaveScale, 4> kValleyOctaves{
    {{10, 44000}, {9, 22000}, {8, 14000}, {7, 7000}}};
/// The coarse ground leaves these out.
inline constexpr std::array<OctaveScale, 6> kDetailOctaves{
    {{6, 1400}, {5, 650}, {4, 280}, {3, 110}, {2, 40}, {1, 14}}};

constexpr Octave octave_of(const Recipe& recipe, uint64_t use, int metres_shift) {
  return {derive_key(recipe.seed, use), metres_shift + kTickShift};
}

constexpr int64_t amplitude_of(const Recipe& recipe, OctaveScale scale) {
  return int64_t{recipe.relief} * scale.amplitude >> 15;
}

/// The large octaves: rolling uplands, cut by valleys that run where a noise changes its sign.
/// `roughness`, 0 to kOne, gets the share of the detail that each place takes: plains and valley
/// floors are smooth. Real-time for a small N.
template <int N>
void sample_coarse_ground(const Recipe& recipe, Position corner, int64_t step, Square<N>& heights,
                          Square<N>& roughness) {
  auto noise_room = scratch_square<N>(), rugged_room = scratch_square<N>();
  Square<N>&noise = *noise_room, &rugged = *rugged_room;
  heights.fill(0);
  uint64_t use = kUplands;
  for (const OctaveScale scale : kUplandOctaves) {
    sample_noise<N>(octave_of(recipe, use++, scale.metres_shift), corner, step, noise);
    const int64_t amplitude = amplitude_of(recipe, scale);
    for (int k = 0; k < N * N; ++k) heights[k] += amplitude * noise[k] >> kOneShift;
  }

  sample_noise<N>(octave_of(recipe, kRuggedness, 10), corner, step, rugged);
  for (int k = 0; k < N * N; ++k) {
    rugged[k] = static_cast<int32_t>(std::clamp(kOne * 3 / 4 + rugged[k] * 3 / 4, kOne / 3, kOne));
  }
  roughness = rugged;
  use = kValleys;
  for (const OctaveScale scale : kValleyOctaves) {
    sample_noise<N>(octave_of(recipe, use++, scale.metres_shift), corner, step, noise);
    const int64_t amplitude = amplitude_of(recipe, scale);
    for (int k = 0; k < N * N; ++k) {
      // |noise|, rounded near 0 so that a valley has a floor and not a crease.
      constexpr int64_t kFloor = kOne / 32;
      const int64_t away = std::abs(noise[k]);
      const int64_t rise = away < kFloor ? away * away / (2 * kFloor) : away - kFloor / 2;
      heights[k] += amplitude * (rise * roughness[k] >> kOneShift) >> kOneShift;
      const int64_t kept = std::min(kOne, roughness[k] / 4 + kOne / 4 + 2 * rise);
      roughness[k] = static_cast<int32_t>(kept * rugged[k] >> kOneShift);
    }
  }
}

/// Heights in kHeightUnit at positions `step` apart from `corner`.
template <int N>
void sample_ground(const Recipe& recipe, Position corner, int64_t step, Square<N>& heights) {
  auto roughness_room = scratch_square<N>(), noise_room = scratch_square<N>(),
       detail_room = scratch_square<N>();
  Square<N>&roughness = *roughness_room, &noise = *noise_room, &detail = *detail_room;
  detail.fill(0);
  sample_coarse_ground<N>(recipe, corner, step, heights, roughness);
  uint64_t use = kDetail;
  for (const OctaveScale scale : kDetailOctaves) {
    sample_noise<N>(octave_of(recipe, use++, scale.metres_shift), corner, step, noise);
    const int64_t amplitude = amplitude_of(recipe, scale);
    for (int k = 0; k < N * N; ++k) detail[k] += amplitude * noise[k] >> kOneShift;
  }
  for (int k = 0; k < N * N; ++k) heights[k] += int64_t{detail[k]} * roughness[k] >> kOneShift;
}

/// The most that the ground can differ from the coarse ground where it has this roughness.
constexpr int32_t detail_bound(const Recipe& recipe, int32_t roughness) {
  int64_t sum = 0;
  for (const OctaveScale scale : kDetailOctaves) sum += amplitude_of(recipe, scale);
  return static_cast<int32_t>(sum * roughness >> kOneShift) + 1;
}

}  // namespace underfoot::world
