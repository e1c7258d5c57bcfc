// A rectangle of values in memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace underfoot {

/// Rows run from south to north. It has fewer than 2^32 values.
template <class T>
struct Plot {
  int width = 0, height = 0;
  std::vector<T> values;

  Plot() = default;
  Plot(int columns, int rows, T fill = {})
      : width(columns), height(rows), values(static_cast<size_t>(columns) * rows, fill) {}

  uint32_t size() const { return static_cast<uint32_t>(values.size()); }
  uint32_t index(int i, int j) const { return static_cast<uint32_t>(j) * width + i; }
  T& at(int i, int j) { return values[index(i, j)]; }
  const T& at(int i, int j) const { return values[index(i, j)]; }
  T& operator[](size_t k) { return values[k]; }
  const T& operator[](size_t k) const { return values[k]; }
  bool operator==(const Plot&) const = default;
};

/// The value that has `rank` of the others before it in ascending order; the greatest if there are
/// too few. `values` is not empty.
template <class T>
T ranked(std::vector<T> values, size_t rank) {
  const auto nth = values.begin() + static_cast<ptrdiff_t>(std::min(rank, values.size() - 1));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

}  // namespace underfoot
