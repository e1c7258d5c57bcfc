// The compiler's 2D array: one value for each cell or post of a rectangle.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "format/lattice.hpp"

namespace underfoot {

/// With `low` more to the west and south, and `high` more to the east and north.
inline CellRect widened(const CellRect& rect, int low, int high) {
  return {rect.x0 - low, rect.y0 - low, rect.x1 + high, rect.y1 + high};
}

/// The smallest rectangle that holds both.
inline CellRect rect_around(const CellRect& a, const CellRect& b) {
  return {std::min(a.x0, b.x0), std::min(a.y0, b.y0), std::max(a.x1, b.x1), std::max(a.y1, b.y1)};
}

/// The one cell or post (i, j).
inline CellRect only(int32_t i, int32_t j) {
  return {i, j, i + 1, j + 1};
}

/// Calls visit(i, j), row by row from the south.
template <class Visit>
void for_each_in(const CellRect& rect, Visit&& visit) {
  for (int32_t j = rect.y0; j < rect.y1; ++j) {
    for (int32_t i = rect.x0; i < rect.x1; ++i) visit(i, j);
  }
}

/// Values are stored row by row from the south-west. There are fewer than 2^32 of them.
template <class T, class Allocator = std::allocator<T>>
class Grid {
 public:
  Grid() = default;
  explicit Grid(const CellRect& rect) : rect_(rect), width_(width()), values_(rect.area()) {}
  Grid(const CellRect& rect, const T& value)
      : rect_(rect), width_(width()), values_(rect.area(), value) {}
  /// Its south-west value is (0, 0).
  Grid(int32_t columns, int32_t rows, const T& value = {})
      : Grid(CellRect{0, 0, columns, rows}, value) {}

  const CellRect& rect() const { return rect_; }
  int32_t width() const { return rect_.x1 - rect_.x0; }
  int32_t height() const { return rect_.y1 - rect_.y0; }
  uint32_t size() const { return static_cast<uint32_t>(values_.size()); }

  T& operator()(int32_t i, int32_t j) { return values_[index(i, j)]; }
  const T& operator()(int32_t i, int32_t j) const { return values_[index(i, j)]; }
  /// By the place in storage.
  T& operator[](size_t k) { return values_[k]; }
  const T& operator[](size_t k) const { return values_[k]; }
  auto begin() { return values_.begin(); }
  auto end() { return values_.end(); }
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

  bool operator==(const Grid&) const = default;

 private:
  ptrdiff_t index(int32_t i, int32_t j) const { return (j - rect_.y0) * width_ + (i - rect_.x0); }

  CellRect rect_;
  ptrdiff_t width_ = 0;
  std::vector<T, Allocator> values_;
};

/// The value that has `rank` of the others before it in ascending order; the greatest if there are
/// too few. The grid is not empty.
template <class T>
T ranked(Grid<T> grid, size_t rank) {
  const auto nth = grid.begin() + std::min<size_t>(rank, grid.size() - 1);
  std::nth_element(grid.begin(), nth, grid.end());
  return *nth;
}

}  // namespace underfoot
