// The leaves that one vehicle may cross. A tile is worked out when it is first looked at, so a
// route pays only for the terrain that its search sees.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "runtime/route/passage.hpp"

namespace underfoot {

class Walkable {
 public:
  Walkable(const RouteMap& map, const Hazards& hazards, const Limits& limits);

  const Passage& passage() const { return passage_; }

  /// False beyond the grid.
  bool has(LeafIndex leaf) {
    return (line(kRows, leaf.y, leaf.x / 64).open >> leaf.x % 64 & 1) != 0;
  }
  /// Whether a step from `from` ends in a walkable leaf, and cuts no corner.
  bool can_step(LeafIndex from, Heading way) {
    return has(moved(from, way.x, way.y)) &&
           (way.x == 0 || way.y == 0 || (has(moved(from, way.x, 0)) && has(moved(from, 0, way.y))));
  }

  /// A stop is a leaf where a route may leave the grid: one with nodes in it, or one added here.
  void add_stop(LeafIndex leaf);
  bool is_stop(LeafIndex leaf) {
    return (line(kRows, leaf.y, leaf.x / 64).stops >> leaf.x % 64 & 1) != 0;
  }

  /// How many steps along an axis lead to the next leaf where a shortest route may turn: a stop, or
  /// one just past an obstacle's corner. 0 if the way is blocked first. Takes a tile at a time.
  uint32_t jump(LeafIndex from, Heading way);

  /// Whether a square that reaches `margin` from its centre can slide from `a` to `b` over walkable
  /// leaves alone. All three are counted in leaves.
  bool is_clear(Point a, Point b, double margin);

 private:
  enum Axis { kRows, kColumns };
  /// 64 leaves of a row or a column.
  struct Line {
    uint64_t open = 0, stops = 0;
  };
  using BothWays = std::array<TileRows, 2>;  ///< By Axis.
  struct Tile {
    const BothWays* stops = &kNoStops;
    BothWays open{};
  };

  const Tile& tile(uint32_t x, uint32_t y) {
    if (x >= columns_ || y >= rows_) return kBlocked;
    const Tile* known = tiles_[y * columns_ + x];
    return known != nullptr ? *known : prepare(y * columns_ + x);
  }
  const Tile& tile(Axis axis, uint32_t index, uint32_t word) {
    return axis == kRows ? tile(word, index / 64) : tile(index / 64, word);
  }
  Line line(Axis axis, uint32_t index, uint32_t word) {
    const Tile& of = tile(axis, index, word);
    return {of.open[axis][index % 64], (*of.stops)[axis][index % 64]};
  }
  const Tile& prepare(uint32_t index);
  template <bool kForward>
  uint32_t jump(Axis axis, uint32_t index, uint32_t from);

  static constexpr BothWays kNoStops{};
  /// Tiles that are all alike collapse to one of these.
  static const Tile kBlocked, kOpen;

  Passage passage_;
  uint32_t columns_, rows_;  ///< Of tiles.
  std::vector<const Tile*> tiles_;
  std::deque<Tile> mixed_;
  std::deque<BothWays> stops_;
};

}  // namespace underfoot
