// Source: anything that can say which surfaces lie over a point. The scanner, the page builder and
// the verifier know nothing else about rasters, meshes or roads.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/source/land_cover.hpp"
#include "compiler/source/surface.hpp"
#include "format/lattice.hpp"

namespace underfoot {

/// A triangle of a mesh, whether or not a vehicle can stand on it.
struct MeshFace {
  std::array<Vec3, 3> corners;  ///< Counter-clockwise, seen from its front.
  uint16_t material = kNoMaterial;
  bool steep = false;
  bool in_field = false;  ///< A field stands in for it, so pages do not store it.
  bool is_paint = false;  ///< It floats in the file, and the source has laid it on its floor.

  bool is_stored() const { return !in_field && !is_paint; }
};

/// In metres. What floats higher above a floor is no paint.
inline constexpr double kHighestPaint = 0.06;

enum class Combine { replace, add, drape, tunnel, grade, follow };

/// Whether the ground is cut and filled to meet a source that is combined in this way.
inline bool is_fitted(Combine how) {
  return how == Combine::grade || how == Combine::follow;
}

struct Fitting;

/// How a source meets those before it. stack.hpp and fit/fitted.hpp describe the ways.
struct Joint {
  Combine how = Combine::add;
  double clearance = 1;
  std::shared_ptr<const Fitting> fitting{};  ///< Set if is_fitted(how).
};

/// Where a source has data, and how fine that is.
struct Detail {
  /// A road is a grid too, but one that is refined where a turn of it would lose its shape. A
  /// network has formulas and no grid: it gets this spacing, and a finer one where they need that.
  /// A cloud gets this spacing too, but no lattice goes through its points.
  enum class Kind { grid, road, network, triangles, cloud };

  Box box;
  Kind kind = Kind::grid;
  double spacing = 0;                         ///< Of the grid. Triangles have none.
  std::optional<double> requested_spacing{};  ///< The layout's `spacing` for this source.
  bool has_fields = true;  ///< False if its surfaces are all planes, which any spacing holds.

  /// The spacing that a zone here should have. Without one, the scanner has to choose.
  std::optional<double> zone_spacing() const {
    return requested_spacing || kind == Kind::triangles ? requested_spacing : spacing;
  }
};

inline std::vector<Detail> details_in(const std::vector<Box>& boxes, Detail::Kind kind,
                                      double spacing = 0, bool has_fields = true) {
  std::vector<Detail> details;
  details.reserve(boxes.size());
  for (const Box& box : boxes) details.push_back({box, kind, spacing, {}, has_fields});
  return details;
}

inline std::vector<Box> boxes_of(const std::vector<Detail>& details) {
  std::vector<Box> boxes;
  boxes.reserve(details.size());
  for (const Detail& detail : details) boxes.push_back(detail.box);
  return boxes;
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

  /// Appends every break line that touches `box`, and perhaps others. Between them, a column keeps
  /// its make-up except as its Neighbourhood says.
  virtual void add_break_lines(const Box& box, std::vector<BreakLine>& out) const = 0;

  /// Appends every face that passes over `box`, and perhaps others, in the order of their file. One
  /// that another source may hide is cut down to what shows of it in `box`.
  virtual void add_faces(const Box& /*box*/, std::vector<MeshFace>& /*out*/) const {}

  /// Appends the places in `box` where the surface can be furthest from an interpolation of it: a
  /// raster's posts, a mesh's vertices and points along its edges. Sampling them finds a feature
  /// that falls between the points of a grid. May thin them evenly to about `limit`.
  virtual void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const = 0;

  /// The height of the ground that is nearest to `p`, from a source that can find it for far less
  /// than sampling all over would cost.
  virtual std::optional<double> nearest_height(Point /*p*/) const { return std::nullopt; }

  /// The sources that this one combines, in the layout's order. They live as long as it does.
  virtual std::vector<const Source*> parts() const { return {this}; }

  /// One for each of parts().
  virtual std::vector<Joint> joints() const { return {Joint{}}; }

  /// What zones and reports call this source.
  virtual std::string name() const { return {}; }

  /// What lies on the surfaces that have kNoMaterial.
  virtual const LandCover& land_cover() const { return LandCover::bare(); }
};

using SourcePtr = std::shared_ptr<const Source>;

}  // namespace underfoot
