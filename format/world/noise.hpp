// One octave of smooth noise, in integers: a cubic B-spline over a lattice of hashed values.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "format/world/random.hpp"

namespace underfoot::world {

/// Positions are counted in ticks of 1/16 m, so that posts and cell centres are whole numbers.
inline constexpr int kTickShift = 4;
inline constexpr int64_t kMetre = 1 << kTickShift;

/// Noise and weights are fixed-point numbers in which this is 1.
inline constexpr int kOneShift = 24;
inline constexpr int64_t kOne = int64_t{1} << kOneShift;

struct Position {
  int64_t x = 0, y = 0;
  bool operator==(const Position&) const = default;
};

/// Values at N x N positions, in rows from south to north.
template <int N>
using Square = std::array<int32_t, static_cast<size_t>(N) * N>;

/// Room for a Square, which `*` reaches. One of a page's size goes on the heap, because a
/// query on a thread with a small stack may generate a page. A small one allocates nothing.
template <int N>
auto scratch_square() {
  if constexpr (sizeof(Square<N>) > 4096) {
    return std::make_unique_for_overwrite<Square<N>>();
  } else {
    return std::optional<Square<N>>(std::in_place);
  }
}

struct Octave {
  uint64_t key;
  int shift;  ///< Its lattice is 2^shift ticks wide; at most kOneShift.
};

/// The four lattice values that a coordinate reads. The weights are not negative and sum to kOne.
struct Taps {
  int64_t first;
  std::array<int64_t, 4> weights;
};

constexpr Taps taps_at(int64_t ticks, int shift) {
  const int64_t t = (ticks & ((int64_t{1} << shift) - 1)) << (kOneShift - shift);
  const int64_t s = kOne - t;
  const int64_t t2 = t * t >> kOneShift;
  const int64_t t3 = t2 * t >> kOneShift;
  const int64_t w0 = ((s * s >> kOneShift) * s >> kOneShift) / 6;
  const int64_t w1 = (3 * t3 - 6 * t2 + 4 * kOne) / 6;
  const int64_t w3 = t3 / 6;
  return {ticks >> shift, {w0, w1, kOne - w0 - w1 - w3, w3}};
}

/// Interpolates row `j` of an octave's lattice at each of the columns.
template <int N>
void sample_lattice_row(uint64_t key, int64_t j, const std::array<Taps, N>& columns,
                        std::array<int32_t, N>& out) noexcept {
  std::array<int64_t, 4> v{};
  for (int i = 0; i < N; ++i) {
    const Taps& taps = columns[i];
    if (i == 0 || taps.first != columns[i - 1].first) {
      for (int k = 0; k < 4; ++k) v[k] = static_cast<int16_t>(hash_place(key, taps.first + k, j));
    }
    const auto& w = taps.weights;
    out[i] = static_cast<int32_t>((w[0] * v[0] + w[1] * v[1] + w[2] * v[2] + w[3] * v[3]) >> 15);
  }
}

/// The noise, within +-kOne, at positions `step` apart from `corner`. A value depends on its
/// position alone, whatever square it is part of. Real-time: no loop runs more than N times.
template <int N>
void sample_noise(Octave octave, Position corner, int64_t step, Square<N>& out) noexcept {
  // Each octave has its own offset, so that their lattices do not line up.
  const int64_t x = corner.x + static_cast<int64_t>(octave.key & 0xFFFFFF);
  const int64_t y = corner.y + static_cast<int64_t>(octave.key >> 40);
  std::array<Taps, N> columns;
  for (int i = 0; i < N; ++i) columns[i] = taps_at(x + i * step, octave.shift);

  std::array<std::array<int32_t, N>, 4> rows;  // Lattice row r is kept in rows[r & 3].
  int64_t next_row = INT64_MIN;
  for (int j = 0; j < N; ++j) {
    const Taps taps = taps_at(y + j * step, octave.shift);
    for (int k = 0; k < 4; ++k) {
      const int64_t r = taps.first + k;
      if (j == 0 || r >= next_row) sample_lattice_row<N>(octave.key, r, columns, rows[r & 3]);
    }
    next_row = taps.first + 4;
    std::array<int64_t, 4> w{};
    for (int k = 0; k < 4; ++k) w[(taps.first + k) & 3] = taps.weights[k];
    for (int i = 0; i < N; ++i) {
      out[j * N + i] = static_cast<int32_t>(
          (w[0] * rows[0][i] + w[1] * rows[1][i] + w[2] * rows[2][i] + w[3] * rows[3][i]) >>
          kOneShift);
    }
  }
}

}  // namespace underfoot::world
