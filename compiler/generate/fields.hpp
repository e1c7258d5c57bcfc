// Random fields on a torus, and the peaks that are made of them.
#pragma once

#include <cstdint>

#include "compiler/geo/grid.hpp"

namespace underfoot {

/// A fourth-order autoregressive process along each axis, with mean 0 and deviation 1. Values about
/// 2 x `memory` cells apart have a correlation of 1/e, in any direction.
Grid<float> autoregressive_field(int posts, double memory, uint64_t key);

/// Replaces each value by the mean of the `mask` x `mask` around it, `passes` times, on a torus.
void average(Grid<float>& field, int mask, int passes);

/// Peaks, smoothed with a mask of `smoothing` cells, and then given small detail. In no unit.
Grid<float> make_peaks(int posts, int smoothing, uint64_t key);

}  // namespace underfoot
