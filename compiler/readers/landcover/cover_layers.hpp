// Reads land cover from rasters of classes and from polygons.
#pragma once

#include <memory>
#include <span>

#include "compiler/readers/landcover/legend.hpp"
#include "compiler/readers/source_kind.hpp"

namespace underfoot {

/// One [[landcover]]. Const and thread-safe.
class CoverLayer {
 public:
  virtual ~CoverLayer() = default;
  /// Lays what it says about each point over `covers`.
  virtual void paint(std::span<const Point> points, std::span<Cover> covers) const = 0;

  /// As those of LandCover.
  virtual void add_break_lines(const Box& /*box*/, std::vector<BreakLine>& /*out*/) const {}
  virtual std::vector<const CoverRaster*> rasters() const { return {}; }
};
using CoverLayerPtr = std::unique_ptr<const CoverLayer>;

/// Each reads what lies in `area`, and returns null if nothing does. They throw Error.
CoverLayerPtr open_raster_cover(const LandCoverSpec& spec, const Box& area, const Opening& opening);
CoverLayerPtr open_polygon_cover(const LandCoverSpec& spec, const Box& area,
                                 const Opening& opening);

/// The CRS to read a layer in: the layout's for it, else its `own`. Throws Error if that cannot be
/// related to the database's.
Crs cover_crs(const LandCoverSpec& spec, const Crs& own, const Opening& opening);

/// These layers, over `opening.bare_material`, for a terrain within `bounds`. Throws Error.
std::shared_ptr<const LandCover> open_land_cover(const std::vector<LandCoverSpec>& specs,
                                                 const Box& bounds, const Opening& opening);

}  // namespace underfoot
