// A vehicle's speed everywhere on a terrain: what both its map and its routes are made from.
//
// The outdoor ground is covered by squares. Most are cells: a leaf, or several where leaves are
// much smaller than the vehicle. A leaf that holds several kinds of ground is split into parts, so
// that a road through it is seen. A square is as slow as the slowest ground under a vehicle at its
// centre.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/mobility/rater.hpp"

namespace underfoot {

/// Places and sizes are counted in parts, from the south-west corner of the leaves.
struct Square {
  uint32_t x = 0, y = 0, side = 1;
  Rating rating = kNoTerrain;
  uint32_t tile = 0, index = 0;  ///< A tile's parts are numbered on from its cells.
};

/// A tile is worked out when it is first looked at. Used by one thread at a time. Any call but the
/// const ones may throw Error for a damaged page.
class SpeedField {
 public:
  /// `vehicle` is complete. The map and the hazards must outlive it.
  SpeedField(const RouteMap& map, const Hazards& hazards, const uf_vehicle& vehicle);

  const RouteMap& map() const { return rater_.map(); }
  const uf_vehicle& vehicle() const { return rater_.vehicle(); }
  SurfaceReader& surfaces() { return rater_.surfaces(); }

  /// A cell is 2^cell_shift() leaves wide, and 2^part_shift() parts. One of the two is 0.
  int cell_shift() const { return cell_shift_; }
  int part_shift() const { return part_shift_; }
  double part_metres() const { return part_metres_; }
  uint32_t tile_columns() const { return tile_columns_; }
  uint32_t tile_rows() const { return tile_rows_; }

  Point in_parts(Point metres) const;
  Point centre(const Square& square) const;

  const RatedTile& tile(uint32_t index) { return tiles_[index] ? *tiles_[index] : finish(index); }
  /// Frees a row of tiles.
  void forget(uint32_t row);

  /// The square that holds a part. Beyond the tiles it has no terrain.
  Square square(uint32_t x, uint32_t y) {
    return find(
        x, y, [this](uint32_t index) -> auto& { return tile(index); });
  }
  /// The same, rated as if the vehicle had no width.
  Square raw_square(uint32_t x, uint32_t y) {
    return find(
        x, y, [this](uint32_t index) -> auto& { return raw_tile(index); });
  }
  /// The nearest square, for a point on the terrain's rim.
  Square square_at(Point metres);

  /// Whether the node is on the outdoor ground, in a square that the vehicle can cross. The square
  /// then offers that way, and the node serves only to reach the other nodes.
  bool is_on_square(NodeId id);
  Rating node_rating(NodeId id);
  /// Those of every layer over a tile, and some around it.
  std::vector<NodeId> nodes_over(uint32_t tile) const;

 private:
  template <class TileOf>
  Square find(uint32_t x, uint32_t y, TileOf&& tile_of) const;
  const RatedTile& raw_tile(uint32_t index);
  void join_leaves(uint32_t index, RatedTile& out);
  const RatedTile& finish(uint32_t index);

  Rater rater_;
  int cell_shift_ = 0, part_shift_ = 0;
  double part_metres_;
  uint32_t tile_columns_, tile_rows_;
  std::vector<std::unique_ptr<RatedTile>> raw_tiles_, tiles_;
  std::unordered_map<NodeId, Rating> node_ratings_;
};

template <class TileOf>
Square SpeedField::find(uint32_t x, uint32_t y, TileOf&& tile_of) const {
  const uint32_t cell_x = x >> part_shift_, cell_y = y >> part_shift_, side = 1U << part_shift_;
  const uint32_t column = cell_x / kLeafTileSide, row = cell_y / kLeafTileSide;
  if (column >= tile_columns_ || row >= tile_rows_) return {x, y};
  const uint32_t index = row * tile_columns_ + column;
  const RatedTile& tile = tile_of(index);
  const uint32_t cell = cell_y % kLeafTileSide * kLeafTileSide + cell_x % kLeafTileSide;
  const uint32_t first = tile.first_part(cell);
  if (first == RatedTile::kWhole) {
    return {cell_x * side, cell_y * side, side, tile.cells[cell], index, cell};
  }
  const uint32_t part = first + (y & (side - 1)) * side + (x & (side - 1));
  return {x, y, 1, tile.parts[part], index, kLeavesPerTile + part};
}

}  // namespace underfoot
