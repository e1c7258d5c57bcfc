// Finds walls and cliffs in the compiled outdoor ground. They lie between cells, so no cell's own
// slope shows them.
#pragma once

#include <vector>

#include "compiler/source/source.hpp"
#include "format/kerb.hpp"
#include "format/surface_reader.hpp"

namespace underfoot {

/// In metres. A higher step stops a vehicle. The margin keeps the highest kerb passable on a slope.
inline constexpr double kLeastCliff = kKerbHeight + 0.05;

inline bool is_outdoor_ground(uint16_t bits) {
  return (bits & (cell::kAbsent | cell::kOutside | cell::kDeck | cell::kUnderground)) == 0;
}

/// Used by one thread at a time. What it is made from must outlive it.
class SheerSteps {
 public:
  SheerSteps(const Source& truth, const TerrainDescription& terrain,
             std::span<const ZoneNode> zone_index, const SurfaceReader::PageSource& read_page)
      : truth_(truth), terrain_(terrain), reader_(terrain, zone_index, read_page) {}

  /// Cuts `rect`, a part of a zone in `page`, into cells of `level`, and gives those that have a
  /// step along a side. All rectangles are in cells of the finest level.
  std::vector<CellRect> beside(const Page& page, const CellRect& rect, int level);

 private:
  bool has_step(Point at, Point across);

  const Source& truth_;
  const TerrainDescription& terrain_;
  SurfaceReader reader_;
};

}  // namespace underfoot
