// Source: anything that can say which surfaces lie over a point. The scanner, the page builder and
// the verifier know nothing else about rasters, meshes or roads.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/source/land_cover.hpp"
#include "format/lattice.hpp"

namespace underfoot {

/// The source names no material here, so land cover decides.
inline constexpr uint16_t kNoMaterial = 0xFFFF;

/// Several sources shaped the surface together, as when a road is draped on a DEM.
inline constexpr uint32_t kMixedSources = UINT32_MAX;

/// One surface that a vehicle could stand on, at one point.
struct Surface {
  double z = 0;
  float dzdx = 0, dzdy = 0;  ///< Its gradient, which lets callers follow it to a nearby point.
  uint16_t material = kNoMaterial;
  uint16_t flags = 0;   ///< Any of cell::kFilled, cell::kDeck and cell::kUnderground.
  uint32_t source = 0;  ///< The place in Source::parts() of the one that gave it, or kMixedSources.
};

/// The surfaces over each of a list of points, lowest first. A point with none is outside.
class Columns {
 public:
  void clear() {
    surfaces_.clear();
    ends_.assign(1, 0);
  }
  /// Adds to the column being built, which close_column() ends.
  void add(const Surface& surface) { surfaces_.push_back(surface); }
  void close_column() { ends_.push_back(static_cast<uint32_t>(surfaces_.size())); }

  size_t size() const { return ends_.size() - 1; }
  std::span<const Surface> operator[](size_t point) const {
    return {surfaces_.data() + ends_[point], surfaces_.data() + ends_[point + 1]};
  }
  /// Every surface of every column, for a wrapper that changes them all alike.
  std::span<Surface> all() { return surfaces_; }

 private:
  std::vector<Surface> surfaces_;
  std::vector<uint32_t> ends_{0};
};

/// Where a source has data, and how fine that is.
struct Detail {
  enum class Kind { grid, triangles };

  Box box;
  Kind kind = Kind::grid;
  double spacing = 0;                         ///< Of the grid. Triangles have none.
  std::optional<double> requested_spacing{};  ///< The layout's `spacing` for this source.

  /// The spacing that a zone here should have. Without one, the scanner has to choose.
  std::optional<double> zone_spacing() const {
    return requested_spacing || kind == Kind::triangles ? requested_spacing : spacing;
  }
};

inline std::vector<Detail> details_in(const std::vector<Box>& boxes, Detail::Kind kind,
                                      double spacing = 0) {
  std::vector<Detail> details;
  details.reserve(boxes.size());
  for (const Box& box : boxes) details.push_back({box, kind, spacing});
  return details;
}

/// Const and thread-safe. Coordinates are the database's, in metres.
class Source {
 public:
  virtual ~Source() = default;

  /// Every point with a surface lies in this closed box.
  virtual Box bounds() const = 0;

  /// Boxes that together cover every point with a surface, and little else: a road gives its
  /// corridor. They may overlap.
  virtual std::vector<Detail> details() const = 0;

  /// Clears `out` and gives it one column for each point. A column depends on its x and y alone,
  /// never on the other points or the thread. Fastest for a few thousand points that lie close
  /// together. Throws Error if the data cannot be read.
  virtual void sample(std::span<const Point> points, Columns& out) const = 0;

  /// True promises that over `box` there is at most one surface, with no step in it and one
  /// `material` value throughout, so that sampling the posts says everything. False is always safe.
  virtual bool is_height_field(const Box& /*box*/) const { return false; }

  /// Appends the places in `box` where the surface can be furthest from an interpolation of it: a
  /// raster's posts, a mesh's vertices and points along its edges. Sampling them finds a feature
  /// that falls between the points of a grid. May thin them evenly to about `limit`.
  virtual void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const = 0;

  /// The sources that this one combines, in the layout's order. They live as long as it does.
  virtual std::vector<const Source*> parts() const { return {this}; }

  /// What zones and reports call this source.
  virtual std::string name() const { return {}; }

  /// What lies on the surfaces that have kNoMaterial.
  virtual const LandCover& land_cover() const { return LandCover::bare(); }
};

using SourcePtr = std::shared_ptr<const Source>;

}  // namespace underfoot
