// What a query must say of a mesh, by plain arithmetic on its triangles and the default rules.
#pragma once

#include <functional>
#include <random>
#include <span>
#include <string>
#include <underfoot/underfoot.hpp>
#include <vector>

#include "base/geometry.hpp"
#include "tests/support/meshes.hpp"

namespace underfoot::testing {

struct Triangles {
  std::vector<Vertex> corners;           ///< Three for each.
  std::vector<uint16_t> materials = {};  ///< One for each.
};

class TriangleOracle {
 public:
  /// `ground`, if given, is dirt that the mesh is added to.
  explicit TriangleOracle(Triangles triangles, std::function<double(Point)> ground = {});

  /// Half of the points lie within 10 cm of an edge, and most of those within 1 cm.
  Point random_point(std::mt19937& random) const;

  bool is_near_an_edge(Point p) const;
  /// Whether a point in space lies within `distance` of some triangle's edge.
  bool is_near_an_edge(const Vertex& point, double distance) const;

  /// Empty if these are the right surfaces for a point that is near no edge, or if a height there
  /// lies so near a threshold of the rules that either column is right.
  std::string fault_of(Point p, std::span<const uf_sample> answer) const;

 private:
  struct Met {
    double z;
    uint16_t material;
    bool up, steep;
  };

  const std::vector<uint32_t>& triangles_near(Point p) const;
  std::vector<Met> met_at(Point p) const;

  Triangles triangles_;
  std::function<double(Point)> ground_;
  Box box_;
  std::vector<std::vector<uint32_t>> bins_;
};

}  // namespace underfoot::testing
