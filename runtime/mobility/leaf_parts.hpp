// The outdoor ground of one leaf in detail, as a square of small parts.
#pragma once

#include <span>
#include <vector>

#include "format/cut_ground.hpp"
#include "format/leaf_pages.hpp"

namespace underfoot {

struct LeafPart {
  Point centre;
  StoredSurface ground;  ///< At the centre.
  uint8_t slope = 0;     ///< As a leaf's: 90 degrees at a wall, a step or a gap.
  bool has_ground = false;
};

/// Used by one thread at a time. What it is made from must outlive it.
class LeafParts {
 public:
  LeafParts(const LeafPages& pages, SurfaceReader& surfaces);

  /// 2^`shift` along a side, row by row from the south-west. `leaf_slope` is the tree's. Good until
  /// the next call. Throws Error if a page is damaged.
  std::span<const LeafPart> measure(LeafIndex leaf, uint8_t leaf_slope, int shift);

 private:
  void mark_walls();
  /// In the cut cell (i, j), and in the square of `width` parts from that part on.
  void mark_walls(const Page& page, int i, int j, int part_x, int part_y, int width);

  const LeafPages& pages_;
  SurfaceReader& surfaces_;
  CutGround cut_ground_;
  /// Of the leaf that is being measured: its place on the lattice, and its parts along a side.
  Point leaf_;
  int side_ = 0;
  std::vector<double> corners_;
  std::vector<LeafPart> parts_;
};

}  // namespace underfoot
