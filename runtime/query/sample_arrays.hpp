// The arrays that a batch writes, any of which may be missing.
#pragma once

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

/// The same arrays, from `first` on.
inline uf_samples arrays_from(uf_samples arrays, size_t first) noexcept {
  for_each_array(arrays, [&](auto*& array, auto /*member*/) {
    if (array != nullptr) array += first;
  });
  return arrays;
}

}  // namespace underfoot
