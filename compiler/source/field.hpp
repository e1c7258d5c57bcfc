// Fields: the heights that pages hold as posts.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "format/lattice.hpp"

namespace underfoot {

/// A straight line along which a field bends.
struct Crease {
  Vec3 from, to;
};
using CreaseVisitor = std::function<void(std::span<Crease>)>;

/// A height for every point, such as a raster's. It goes on past its source's rim, so that a cell
/// which the rim cuts has all of its posts. Const and thread-safe, and lives as long as its source.
class Field {
 public:
  virtual ~Field() = default;

  /// A height depends on its x and y alone. Throws Error if the data cannot be read.
  virtual void sample_heights(std::span<const Point> points, std::span<double> heights) const = 0;

  /// True promises that it is bilinear in every cell of this level. False is always safe.
  virtual bool is_bilinear_on(const Lattice& /*lattice*/, int /*level*/) const { return false; }

  /// Gives `visit` every edge of its triangles that touches `box`, and perhaps others, in batches
  /// that it may change. Only a triangulated field gives them their true heights.
  virtual void visit_creases(const Box& /*box*/, const CreaseVisitor& /*visit*/) const {}
  /// Whether its surface is made of nothing but those triangles.
  virtual bool is_triangulated() const { return false; }

  double height_at(Point p) const {
    double z = 0;
    sample_heights({&p, 1}, {&z, 1});
    return z;
  }
};

/// A height for `p`, which may lie past a rim. nearest(q) gives the point of the surface that is
/// nearest to q in plan. The slope comes from as far inside the rim as `p` is outside, so a plane
/// stays a plane, and one rough pixel does not tilt a large cell.
template <class Nearest>
double height_past_rim(Point p, Nearest&& nearest) {
  const Vec3 rim = nearest(p);
  const Point out{p.x - rim.x, p.y - rim.y};
  const double beyond = out.x * out.x + out.y * out.y;
  if (beyond == 0) return rim.z;
  const Vec3 inner = nearest(Point{rim.x - out.x, rim.y - out.y});
  const double share = ((rim.x - inner.x) * out.x + (rim.y - inner.y) * out.y) / beyond;
  constexpr double kLeastShare = 1.0 / 64;
  return std::clamp(rim.z + (rim.z - inner.z) / std::max(share, kLeastShare), -kMaxHeight,
                    kMaxHeight);
}

/// Whether every one of the lines at `first` + k * `step` is one of `origin` + n * `spacing`, but
/// for what a coordinate may lose on its way through a file.
inline bool are_lattice_lines(double first, double step, double origin, double spacing) {
  const double cells = std::abs(step) / spacing;
  return cells > 0.5 && std::abs(cells / std::round(cells) - 1) < 1e-9 &&
         std::abs(std::remainder(first - origin, spacing)) < 1e-6;
}

}  // namespace underfoot
