// The arrays that a batch writes, any of which may be missing.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "underfoot/underfoot.h"

namespace underfoot {

/// Calls visit(array, member) for each array, with the member of uf_sample that it holds.
template <class Arrays, class Visit>
inline __attribute__((always_inline)) void for_each_array(Arrays& arrays, Visit&& visit) noexcept {
  visit(arrays.z, &uf_sample::z);
  visit(arrays.nx, &uf_sample::nx);
  visit(arrays.ny, &uf_sample::ny);
  visit(arrays.nz, &uf_sample::nz);
  visit(arrays.error, &uf_sample::error);
  visit(arrays.friction, &uf_sample::friction);
  visit(arrays.water_depth, &uf_sample::water_depth);
  visit(arrays.material, &uf_sample::material);
  visit(arrays.layer, &uf_sample::layer);
  visit(arrays.overlay, &uf_sample::overlay);
  visit(arrays.status, &uf_sample::status);
  visit(arrays.generation, &uf_sample::generation);
}

inline void store_sample(const uf_samples& arrays, size_t index, const uf_sample& sample) noexcept {
  for_each_array(arrays, [&](auto* array, auto member) {
    if (array != nullptr) array[index] = sample.*member;
  });
}

/// Stores the samples whose bits are set in `which`, and asks only once whether each array is
/// there.
inline __attribute__((always_inline)) void store_samples(
    const uf_samples& arrays, uint64_t which, const std::array<uf_sample, 64>& samples) noexcept {
  for_each_array(arrays, [&](auto* array, auto member) {
    if (array == nullptr) return;
    if (which == UINT64_MAX) {
#pragma GCC unroll 8
      for (size_t at = 0; at < samples.size(); ++at) array[at] = samples[at].*member;
      return;
    }
    for (uint64_t left = which; left != 0; left &= left - 1)
      array[std::countr_zero(left)] = samples[std::countr_zero(left)].*member;
  });
}

/// The same arrays, from `first` on.
inline uf_samples arrays_from(uf_samples arrays, size_t first) noexcept {
  for_each_array(arrays, [&](auto*& array, auto /*member*/) {
    if (array != nullptr) array += first;
  });
  return arrays;
}

}  // namespace underfoot
