#include "compiler/pages/grid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace underfoot {

Mask widened(const Mask& mask, int low, int high) {
  const CellRect& rect = mask.rect();
  Mask out(widened(rect, low, high));
  for (int32_t j = rect.y0; j < rect.y1; ++j) {
    const uint8_t* const row = &mask(rect.x0, j);
    const uint8_t* const end = row + (rect.x1 - rect.x0);
    for (const uint8_t* run = std::find(row, end, 1); run != end;) {
      const uint8_t* const run_end = std::find(run, end, 0);
      const int32_t first = rect.x0 + static_cast<int32_t>(run - row) - low;
      for (int32_t y = j - low; y <= j + high; ++y) {
        std::fill_n(&out(first, y), run_end - run + low + high, 1);
      }
      run = std::find(run_end, end, 1);
    }
  }
  return out;
}

bool fill_from_nearest(Grid<double>& grid) {
  std::vector<std::pair<int32_t, int32_t>> queue;
  for_each_in(grid.rect(), [&](int32_t i, int32_t j) {
    if (!std::isnan(grid(i, j))) queue.emplace_back(i, j);
  });
  for (size_t next = 0; next < queue.size(); ++next) {
    const auto [i, j] = queue[next];
    for (const auto& [x, y] : {std::pair{i - 1, j}, {i + 1, j}, {i, j - 1}, {i, j + 1}}) {
      if (!grid.rect().contains(x, y) || !std::isnan(grid(x, y))) continue;
      grid(x, y) = grid(i, j);
      queue.emplace_back(x, y);
    }
  }
  return !queue.empty();
}

}  // namespace underfoot
