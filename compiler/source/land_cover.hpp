// Land cover: the material and the vegetation wherever a source names none.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/geometry.hpp"

#include "compiler/source/break_line.hpp"

namespace underfoot {

/// Dirt: the ground wherever nothing names another material.
inline constexpr uint16_t kDefaultMaterial = 0;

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

  /// True if some of it is a raster, which a cell takes from its centre.
  virtual bool has_rasters() const { return false; }

  /// False if sample_vegetation() is negative everywhere.
  virtual bool has_vegetation() const { return false; }
  /// False if sample() gives the default material everywhere.
  virtual bool has_layers() const { return false; }
};

}  // namespace underfoot
