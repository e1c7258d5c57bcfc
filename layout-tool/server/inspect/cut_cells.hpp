// Where a database's cut cells divide a line or a box. Places are in the database's coordinates.
#pragma once

#include <vector>

#include "compiler/geo/hull.hpp"
#include "compiler/readback/open_terrain.hpp"
#include "format/convex.hpp"
#include "format/surface_reader.hpp"

namespace underfoot::tool {

/// In metres. A point this far beside a line of a cut cell is on that side for certain.
inline constexpr double kBesideLine = 1e-5;

/// Used by one thread at a time. Every call throws Error if a page is damaged.
class CutCells {
 public:
  /// `terrain` must outlive it.
  explicit CutCells(const OpenTerrain& terrain);

  /// The shares of the way from `from` to `to`, rising from 0 to 1, between which the line stays in
  /// one piece of a cut cell, or in cells that are not cut, or beyond the terrain.
  std::vector<double> crossings(Point from, Point to);
  /// The shares of the way, in order, at which the line leaves a cell, whether that is cut or not.
  std::vector<double> cell_borders(Point from, Point to) const;
  /// Convex pieces that cover `box`, which lies in the terrain. None if no line divides it, or if
  /// it has cut cells of a finer level than `finest`.
  std::vector<Outline> pieces(const Box& box, int finest);
  /// As the file has them, so unmoved by events. Good until the next call.
  std::span<const StoredSurface> surfaces_at(Point p) { return reader_.at(p); }

 private:
  enum class Stride { cell, uncut_page };

  /// A cell, or with `uncut_page` a whole page if none of its cells is cut.
  struct Spot {
    Box box;  ///< As far as it lies in one zone.
    PageKey key;
    bool has_cuts = false;  ///< The page has.
    int i = 0, j = 0;
  };

  Spot spot_at(Point p, Stride stride = Stride::uncut_page) const;
  /// Calls `visit(spot, part)` for each spot on the part of the way that is `inside` the terrain.
  template <class Visit>
  void walk(Point from, Point to, Interval inside, Stride stride, Visit visit) const;

  const OpenTerrain& terrain_;
  SurfaceReader reader_;
};

}  // namespace underfoot::tool
