// Polygons with holes, indexed to say which one a point is in.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "format/lattice.hpp"

namespace underfoot {

/// A polygon's rings, outer and inner alike, closed or not.
using Rings = std::vector<std::vector<Point>>;

/// Const and thread-safe. A point on the edge that two polygons share is in exactly one of them.
class PolygonSet {
 public:
  explicit PolygonSet(const std::vector<Rings>& polygons);

  /// The place in the list of the last polygon that holds `p`.
  std::optional<size_t> find(Point p) const;

 private:
  /// Equal steps along one axis. Whatever lies beyond them is in the first or the last.
  struct Steps {
    double start = 0, per_unit = 0;
    int count = 1;

    Steps() = default;
    Steps(double low, double high, int steps)
        : start(low), per_unit(high > low ? steps / (high - low) : 0), count(steps) {}
    int of(double c) const {
      return static_cast<int>(std::clamp((c - start) * per_unit, 0.0, count - 1.0));
    }
  };
  struct Edge {
    Point low, high;  ///< By y.
  };
  struct Polygon {
    explicit Polygon(const Rings& rings);
    bool holds(Point p) const;

    Box box;
    Steps bands;
    std::vector<std::vector<Edge>> edges;  ///< Those that reach into each band.
  };

  std::vector<Polygon> polygons_;
  Box box_;
  Steps across_, up_;
  std::vector<std::vector<uint32_t>> cells_;  ///< The polygons whose boxes touch each, last first.
};

}  // namespace underfoot
