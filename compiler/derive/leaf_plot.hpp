// One value for each leaf of the hazard tree.
#pragma once

#include <tbb/parallel_for.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <new>

#include "format/hazard_leaves.hpp"

namespace underfoot {

/// Numbers the leaves row by row, with a border of one, so that each has eight neighbours.
struct LeafPlaces {
  static constexpr uint32_t kBandRows = 32;

  uint32_t width, height;  ///< With the border.
  /// To the neighbours across the four edges, then the corners. `way ^ 2` leads back.
  std::array<uint32_t, 8> steps;

  explicit LeafPlaces(const LeafGrid& grid)
      : width(grid.columns() + 2), height(grid.rows() + 2), steps{1,         width,     ~0U,
                                                                  0 - width, width + 1, width - 1,
                                                                  ~width,    1 - width} {}

  uint32_t size() const { return width * height; }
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

/// Starts as zeros, and takes memory only where it is written, so a long road costs little.
template <class Value>
class LeafPlot {
 public:
  explicit LeafPlot(const LeafPlaces& places)
      : values_(static_cast<Value*>(std::calloc(places.size(), sizeof(Value))), std::free) {
    if (!values_) throw std::bad_alloc();
  }

  Value& operator[](uint32_t place) { return values_.get()[place]; }
  const Value& operator[](uint32_t place) const { return values_.get()[place]; }

 private:
  std::unique_ptr<Value, void (*)(void*)> values_;
};

/// What is known of the water in each leaf.
namespace mark {
inline constexpr uint8_t kRiver = 1;
inline constexpr uint8_t kLine = 2;  ///< A river that was drawn as a line.
inline constexpr uint8_t kLake = 4;  ///< Its material is water.
inline constexpr uint8_t kBed = 8;   ///< The floor of the valley, beside a line that misses it.
}  // namespace mark

/// The leaves as water sees them.
struct Relief {
  /// A depth is how far a leaf's low lies under this, so that 0, no ground, is highest of all.
  static constexpr int32_t kCeiling = 1 << 25;

  LeafPlaces places;
  LeafPlot<int32_t> depths;
  LeafPlot<uint8_t> marks;

  explicit Relief(const LeafGrid& grid) : places(grid), depths(places), marks(places) {}
};

}  // namespace underfoot
