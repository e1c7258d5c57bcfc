// Points, circles and lines, as leaves.
#pragma once

#include <span>
#include <vector>

#include "format/terrain.hpp"
#include "runtime/hazards/leaf_set.hpp"

namespace underfoot {

/// Puts a point in the leaf that a query puts it in.
class LeafScale {
 public:
  LeafScale(const TerrainDescription& terrain, const LeafGrid& grid);

  double spacing() const { return spacing_; }
  /// In leaves, from the grid's south-west corner.
  Point place(Point metres) const;
  /// The nearest leaf, for a point beyond the grid.
  LeafIndex leaf_at(Point metres) const;

  /// The leaves that each piece passes through. Where it passes through a corner, one more keeps
  /// the chain edge-connected. Stops once it has more than `most`.
  std::vector<LeafIndex> leaves_on(std::span<const Point> line, size_t most) const;

 private:
  LeafGrid grid_;
  Point origin_;
  double cells_per_metre_, spacing_;
  int shift_;  ///< From the finest level to the leaves'.
};

/// The leaves whose centre lies in a circle or on it.
struct LeafCircle {
  /// Lengths are whole numbers of this part of a leaf, so that every host draws the same circle.
  static constexpr int kShift = 8;

  int64_t x = 0, y = 0;
  int64_t squared_radius = 0;

  /// `radius` is in leaves.
  static LeafCircle about(LeafIndex centre, int64_t radius);
  /// Both are in leaves. It is widened, if need be, to hold `held`.
  static LeafCircle about(Point centre, double radius, LeafIndex held);

  int64_t squared_distance(LeafIndex leaf) const;
  /// Of the tile whose south-west leaf is `first`. Errs towards `some`.
  TileCover cover(LeafIndex first) const;
  void clip(LeafIndex first, TileMasks& rows) const;
};

inline LeafIndex first_leaf_of(const LeafGrid& grid, uint32_t tile) {
  return {tile % grid.tile_columns() << kLeafTileShift, tile / grid.tile_columns()
                                                            << kLeafTileShift};
}

}  // namespace underfoot
