// Points, circles and lines, as leaves.
#pragma once

#include <span>
#include <vector>

#include "format/terrain.hpp"
#include "runtime/hazards/leaf_set.hpp"

namespace underfoot {

/// Converts between metres and leaves. It rounds as a query does, so both put a point in the same
/// leaf.
class LeafSpace {
 public:
  LeafSpace(const TerrainDescription& terrain, const LeafGrid& grid);

  const LeafGrid& grid() const { return grid_; }
  double spacing() const { return spacing_; }
  Point centre(LeafIndex leaf) const {
    return {corner_.x + (leaf.x + 0.5) * spacing_, corner_.y + (leaf.y + 0.5) * spacing_};
  }
  /// In leaves, from the grid's south-west corner.
  Point in_leaves(Point metres) const;
  /// The leaf that a finite point is in, or the nearest one for a point beyond the grid.
  LeafIndex leaf_at(Point metres) const;

  /// The leaves that each segment of the line passes through. Where it passes through a corner, one
  /// more keeps the chain edge-connected. Stops once it has more than `most`.
  std::vector<LeafIndex> leaves_on(std::span<const Point> line, size_t most) const;

 private:
  LeafGrid grid_;
  Point origin_, corner_;  ///< Of the lattice, and of the grid.
  double cells_per_metre_, spacing_;
  double leaves_per_step_;  ///< A step is the last bit of a query's fixed-point position.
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
  /// How much it covers of the tile whose south-west leaf is `first`. In doubt it says `some`.
  TileCover cover(LeafIndex first) const;
  void clip(LeafIndex first, TileMasks& rows) const;
};

}  // namespace underfoot
