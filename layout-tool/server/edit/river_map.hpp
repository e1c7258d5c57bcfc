// The rivers, for the map.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/json/json.hpp"
#include "compiler/readback/raster_grid.hpp"
#include "compiler/readers/landcover/cover_layers.hpp"
#include "format/database.hpp"
#include "format/hazard_leaves.hpp"

namespace underfoot::tool {

/// Const and thread-safe. The constructors throw Error.
class RiverMap {
 public:
  /// Those of the layout's [[river]] files.
  RiverMap(const Scene& scene, Reporter& reporter);
  /// Those that the compiler found.
  explicit RiverMap(const Database& database);

  /// {lines: [[x, y, x, y, ...]], lakes: [[ring, ...]], has_cells}
  Json shapes() const;
  /// For each pixel, how much of it masks and leaves cover, in 255ths.
  std::vector<uint8_t> cells(const RasterGrid& tile) const;

 private:
  class Tracer;
  bool is_river_leaf(Point p) const;

  Json lines_ = Json::array(), lakes_ = Json::array();
  std::vector<CoverLayerPtr> masks_;
  Lattice lattice_;
  LeafGrid grid_;
  std::vector<bool> leaves_;  ///< Tile by tile.
};

}  // namespace underfoot::tool
