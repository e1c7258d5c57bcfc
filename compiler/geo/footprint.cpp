#include "compiler/geo/footprint.hpp"

#include <bit>

namespace underfoot {
namespace {

constexpr double kMostCellsAcross = 1 << 20;
constexpr double kFinestCell = 1e-3;

uint32_t bit_run(int first, int count) {
  return static_cast<uint32_t>(((uint64_t{1} << count) - 1) << first);
}

}  // namespace

Footprint::Footprint(const Box& bounds, double cell)
    : bounds_(bounds),
      grid_(bounds, std::max({cell, kFinestCell, bounds.width() / kMostCellsAcross,
                              bounds.height() / kMostCellsAcross})) {}

void Footprint::add(const Hull& hull, double margin) {
  grid_.for_each_run(hull, margin, [&](int32_t row, int32_t first, int32_t last) {
    for (int32_t block = first / kBlockCells; block <= last / kBlockCells; ++block) {
      const int32_t low = std::max(first - block * kBlockCells, 0);
      const int32_t high = std::min(last - block * kBlockCells, kBlockCells - 1);
      blocks_[{row / kBlockCells, block}][row % kBlockCells] |= bit_run(low, high - low + 1);
    }
  });
}

std::vector<Box> Footprint::boxes() const {
  std::vector<Box> boxes;
  for (const auto& [place, block] : blocks_) {
    const int32_t x = place.second * kBlockCells, y = place.first * kBlockCells;
    Block left = block;
    for (int32_t row = 0; row < kBlockCells; ++row) {
      while (left[row] != 0) {
        const int first = std::countr_zero(left[row]);
        const int count = std::countr_one(left[row] >> first);
        const uint32_t run = bit_run(first, count);
        // A box grows upward through rows that have just this run, so that it leaves no slivers.
        const uint32_t with_neighbours = run | run << 1 | run >> 1;
        int32_t end = row;
        while (end < kBlockCells && (left[end] & with_neighbours) == run) left[end++] &= ~run;
        const Box box = grid_.box({x + first, y + row, x + first + count, y + end});
        boxes.push_back(overlap_of(box, bounds_));
      }
    }
  }
  return boxes;
}

}  // namespace underfoot
