// Meshes whose heights are known, for tests and benchmarks.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "format/lattice.hpp"

namespace underfoot::testing {

using Vertex = std::array<double, 3>;

/// In metres, z up. A face looks the way from which its corners run counter-clockwise.
class TestMesh {
 public:
  /// The faces that follow belong to this object and have this material.
  TestMesh& part(const std::string& object, const std::string& material = "default");
  TestMesh& polygon(const std::vector<Vertex>& corners);
  /// Looks up. Its height is z + dzdx * x + dzdy * y.
  TestMesh& plane(const Box& box, double z, double dzdx = 0, double dzdy = 0);
  /// Closed, and looks outward.
  TestMesh& block(const Box& box, double bottom, double top);
  /// The line through `profile`, pairs of x and z, swept along y. Looks up where x rises.
  TestMesh& sweep(const std::vector<Point>& profile, double ymin, double ymax);
  /// Reverses every face so far.
  TestMesh& flip();

  /// Three corners for each triangle. Polygons are taken to be convex.
  std::vector<Vertex> triangles() const;
  std::string obj() const;
  /// Returns `path`.
  std::filesystem::path write_obj(const std::filesystem::path& path) const;

 private:
  struct Polygon {
    std::string heading;
    std::vector<Vertex> corners;
  };
  std::vector<Polygon> polygons_;
  std::string heading_;
};

/// A ramp that winds counter-clockwise about the origin, starting on level ground at +x.
struct Helix {
  int turns = 3;
  double inner = 6, outer = 12, rise = 3.5;  ///< Radii, and the rise of one turn.
  int segments = 96;                         ///< Of one turn.

  /// With the ground, at z = 0.
  TestMesh mesh() const;
  /// The middle of the ramp, `turn` turns up. The mesh's facets are within 2 cm of it.
  Vertex centre(double turn) const;
};

/// Decks of 30 x 20 m from the origin, slabs but for the ground. Ramps join them along the north
/// side, rising with x, between landings at either end.
struct Garage {
  int levels = 5;
  double storey = 3, slab = 0.3;

  TestMesh mesh() const;
  /// The corners of a way from the ground to the top deck. Heights between them are linear.
  std::vector<Vertex> way_up() const;
};

}  // namespace underfoot::testing
