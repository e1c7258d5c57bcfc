// The ground as Flow reads it. Its cells are squares of the hazard tree's leaves, or a landscape's
// posts.
#pragma once

#include <tbb/parallel_for.h>

#include <array>
#include <cstdlib>
#include <new>

#include "compiler/geo/grid.hpp"

namespace underfoot {

/// The eight ways to a neighbour: across the four edges, then the four corners. `way ^ 2` is the
/// opposite way.
inline constexpr std::array<int, 8> kWayEast{1, 0, -1, 0, 1, -1, -1, 1};
inline constexpr std::array<int, 8> kWayNorth{0, 1, 0, -1, 1, 1, -1, -1};

/// Gives each leaf a number, its place, row by row. A border of one gives each eight neighbours.
struct LeafPlaces {
  static constexpr uint32_t kBandRows = 32;

  CellRect rect;           ///< With the border. The first leaf is (0, 0).
  uint32_t width, height;  ///< Of `rect`.
  /// What each way adds to a place: see kWayEast.
  std::array<uint32_t, 8> steps{};

  explicit LeafPlaces(const CellRect& cells)
      : rect{-1, -1, cells.x1 - cells.x0 + 1, cells.y1 - cells.y0 + 1},
        width(rect.x1 + 1),
        height(rect.y1 + 1) {
    for (int way = 0; way < 8; ++way) steps[way] = kWayNorth[way] * width + kWayEast[way];
  }

  uint32_t of(uint32_t x, uint32_t y) const { return (y + 1) * width + x + 1; }
  uint32_t bands() const { return (height - 2 + kBandRows - 1) / kBandRows; }

  /// Calls visit(place) for the leaves of a band of rows, and the border between its rows.
  template <class Visit>
  void for_band(uint32_t band, Visit&& visit) const {
    const uint32_t end = of(width - 2, std::min((band + 1) * kBandRows, height - 2) - 1);
    for (uint32_t place = of(0, band * kBandRows); place < end; ++place) visit(place);
  }
  template <class Visit>
  void in_parallel(Visit&& visit) const {
    tbb::parallel_for(0U, bands(), [&](uint32_t band) { for_band(band, visit); });
  }
};

/// Gives memory that is zero already, and leaves it untouched. The system then backs only the parts
/// that are written, so the empty surroundings of a long road cost nothing.
template <class Value>
struct CallocAllocator {
  using value_type = Value;

  Value* allocate(size_t count) {
    if (void* memory = std::calloc(count, sizeof(Value))) return static_cast<Value*>(memory);
    throw std::bad_alloc();
  }
  void deallocate(Value* values, size_t) { std::free(values); }
  void construct(Value*) {}
  bool operator==(const CallocAllocator&) const = default;
};

/// A number for each of LeafPlaces::rect, 0 at first.
template <class Value>
using LeafValues = Grid<Value, CallocAllocator<Value>>;

/// What is known of the water in each leaf.
namespace mark {
inline constexpr uint8_t kRiver = 1;
inline constexpr uint8_t kLake = 2;
}  // namespace mark

struct Relief {
  /// A leaf's depth is this less its lowest height. A leaf with no ground keeps the depth 0, which
  /// is above all ground, so no water runs into it.
  static constexpr int32_t kCeiling = 1 << 30;

  LeafPlaces places;
  LeafValues<int32_t> depths;
  LeafValues<uint8_t> marks;

  explicit Relief(const CellRect& cells) : places(cells), depths(places.rect), marks(places.rect) {}
};

}  // namespace underfoot
