// What the hazard tree and routes need to know of the outdoor ground in cut cells.
#pragma once

#include <vector>

#include "format/convex.hpp"
#include "format/facet.hpp"
#include "format/kerb.hpp"
#include "format/leaf_pages.hpp"

namespace underfoot {

/// In metres. A higher step stops a vehicle. The margin keeps the highest kerb passable on a slope.
inline constexpr double kLeastCliff = kKerbHeight + 0.05;

/// What a vehicle needs above its surface, in metres. It is just under 2, so that 2 m passes
/// however the heights were rounded.
inline constexpr double kLeastHeadroom = 1.99;

/// Whether something that reaches from `low` to `high` above a surface is in a vehicle's way.
inline bool is_in_the_way(double low, double high) {
  return high > kLeastCliff && low < kLeastHeadroom;
}

struct GroundPiece {
  Facet facet;
  double share;  ///< Of the area that was asked about.
  uint16_t material;
};

/// Used by one thread at a time. What it is made from must outlive it.
class CutGround {
 public:
  CutGround(const TerrainDescription& terrain, std::span<const ZoneNode> zone_index,
            const SurfaceReader::PageSource& read_page)
      : terrain_(terrain), reader_(terrain, zone_index, read_page) {}

  /// Reads a `part` of the cut cell (i, j), given in the unit square.
  void read(const Page& page, int i, int j, const Box& part);

  std::span<const GroundPiece> pieces() const { return pieces_; }

  /// Whether the part has a gap, a step or a wall, which no piece's own slope shows.
  bool is_blocked() const { return is_blocked_; }

 private:
  Facet facet_of(const Page& page, const CutSurface& surface, int i, int j,
                 const Outline& piece) const;
  bool has_step(const Page& page, const CutSurface& ground, int i, int j, const Outline& piece);
  bool has_wall(const Page& page, const CutCell& cut, const Box& box);
  Point in_metres(const Page& page, Point p) const;
  /// NaN where there is none.
  double ground_at(Point p);

  const TerrainDescription& terrain_;
  SurfaceReader reader_;
  std::vector<GroundPiece> pieces_;
  bool is_blocked_ = false;
};

}  // namespace underfoot
