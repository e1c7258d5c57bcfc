// The water inside one leaf: where it lies, and which of it a flood has reached.
#pragma once

#include <array>
#include <cstdint>

#include "shm/overlay.hpp"

namespace underfoot {

/// How deep the water is at the corners of a square, in the order of LeafCorners. It is negative on
/// dry ground, and bilinear in between.
using CornerDepths = std::array<float, 4>;

/// `x` and `y` run from 0 to 1.
float depth_in_square(const CornerDepths& at, double x, double y);

/// Whether two opposite corners, which alone are under water, are joined under it.
bool joins_diagonal(const CornerDepths& depths);

/// The leaf is a grid of squares, whose corners are its nodes. Sides are numbered as kCornerWays.
class LeafWater {
 public:
  static constexpr uint32_t kMostSquares = DividedLeaf::kSide;
  /// Places along a side, from its west or south end: a bit for each node of the finest grid.
  using Places = uint32_t;
  static constexpr Places kWholeSide = (2U << kMostSquares) - 1;

  /// `squares` is a power of two up to kMostSquares. Every node must then be set.
  explicit LeafWater(uint32_t squares) : squares_(squares) {}
  explicit LeafWater(const CornerDepths& depths);

  uint32_t squares() const { return squares_; }
  /// `depth` is NaN where there is no ground.
  void set(uint32_t x, uint32_t y, float depth);
  /// Something that is narrower than a square stands out of the water beside this node.
  void block(uint32_t x, uint32_t y);

  /// These reach the nodes that they name, if those are under water, and all that are joined to
  /// them.
  void enter_corner(uint32_t corner);
  void enter_side(int side, Places places);
  void enter_deepest();
  /// `place` lies in the unit square.
  void enter_at(Point place);

  /// The parts of a DividedLeaf that have a blocked node at a corner.
  std::array<uint16_t, kMostSquares> blocked_parts() const;

  bool has_reached_corner(uint32_t corner) const;
  Places reached_on(int side) const;
  bool is_all_reached() const { return reached_ == open_; }

  /// Sets the parts that hold water which is not reached. Returns how deep that is at most.
  float mark_dry_parts(DividedLeaf& out) const;
  /// The share of the leaf that is under water, without those parts.
  double wet_share(const DividedLeaf& divided) const;

 private:
  using Rows = std::array<uint32_t, kMostSquares + 1>;

  float depth(uint32_t x, uint32_t y) const { return depths_[y * (squares_ + 1) + x]; }
  CornerDepths depths_of(uint32_t x, uint32_t y) const {
    return {depth(x, y), depth(x + 1, y), depth(x, y + 1), depth(x + 1, y + 1)};
  }
  /// A bit for each corner of the square.
  static uint32_t bits_of(const Rows& rows, uint32_t x, uint32_t y) {
    return (rows[y] >> x & 3) | (rows[y + 1] >> x & 3) << 2;
  }
  /// The node that is so many steps along a side.
  LeafIndex node_on(int side, uint32_t step) const;
  void enter(LeafIndex node) { reached_[node.y] |= open_[node.y] & 1U << node.x; }
  void spread();
  bool cross_saddles();

  uint32_t squares_;
  bool has_blocks_ = false;
  Rows open_{}, reached_{};
  std::array<float, size_t{kMostSquares + 1} * (kMostSquares + 1)> depths_;
};

}  // namespace underfoot
