// Land cover: the material and the vegetation wherever a source names none.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/geometry.hpp"

#include "compiler/geo/grid.hpp"
#include "compiler/source/break_line.hpp"

namespace underfoot {

/// Dirt: the ground wherever nothing names another material.
inline constexpr uint16_t kDefaultMaterial = 0;

/// The pixels of a layer that is a raster of materials. Const and thread-safe.
class CoverRaster {
 public:
  virtual ~CoverRaster() = default;

  /// Pixel (i, j) holds the places from (i, j) to (i + 1, j + 1).
  virtual Point to_pixels(Point p) const = 0;
  /// The shorter side of a pixel, in metres.
  virtual double pixel_size() const = 0;
  /// Gives each pixel of the grid's rectangle its material, or kNoMaterial.
  virtual void read(Grid<uint16_t>& pixels) const = 0;
  /// At least as many as there are sides of pixels in `box` that part two materials. It counts
  /// whole blocks of pixels, and is quick.
  virtual size_t count_borders(const Box& box) const = 0;

  /// If so, cells of this size are cut along its pixels. Otherwise each takes the pixel at its
  /// centre. The margin is for a raster of the same spacing in another projection.
  bool is_finer_than(double spacing) const { return pixel_size() < 0.9 * spacing; }
};

/// Const and thread-safe. The base class has the default material everywhere.
class LandCover {
 public:
  virtual ~LandCover() = default;
  static const LandCover& bare() {
    static const LandCover kBare;
    return kBare;
  }

  /// Writes a material id for each point, never kNoMaterial. Depends on x and y alone.
  virtual void sample(std::span<const Point> /*points*/, std::span<uint16_t> materials) const {
    std::ranges::fill(materials, kDefaultMaterial);
  }
  /// Writes the vegetation density, 0 to 1, of each point: that of its class in the legend.
  /// Negative where the layers say nothing, which leaves it to the material.
  virtual void sample_vegetation(std::span<const Point> /*points*/,
                                 std::span<float> densities) const {
    std::ranges::fill(densities, -1.0F);
  }
  /// Appends the borders of polygons that touch `box`, and perhaps others.
  virtual void add_break_lines(const Box& /*box*/, std::vector<BreakLine>& /*out*/) const {}

  /// They live as long as it does.
  virtual std::vector<const CoverRaster*> rasters() const { return {}; }

  std::vector<const CoverRaster*> rasters_finer_than(double spacing) const {
    std::vector<const CoverRaster*> finer = rasters();
    std::erase_if(finer, [&](const CoverRaster* one) { return !one->is_finer_than(spacing); });
    return finer;
  }
  /// Whether some of it is taken from the centres of cells of this size, and so is not exact.
  virtual bool follows_cells_of(double spacing) const {
    return rasters_finer_than(spacing).size() < rasters().size();
  }

  /// False if sample_vegetation() is negative everywhere.
  virtual bool has_vegetation() const { return false; }
  /// False if sample() gives the default material everywhere.
  virtual bool has_layers() const { return false; }
};

}  // namespace underfoot
