// The levels of a mesh as Embree's rays find them, with none of the compiler's code.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/compiler/triangle_oracle.hpp"
#include "tests/support/meshes.hpp"

namespace underfoot::testing {

/// A file under the real data's mesh/ folder, and what it does not say of itself.
struct RealMesh {
  std::string file;
  std::optional<double> units;
  bool inside_out = false;
  bool y_up = false;  ///< In a format that does not say so.
};
const std::vector<RealMesh>& real_meshes();

/// Read by Assimp, which applies the node transforms itself. A material is a place in `names`.
Triangles read_triangles(const RealMesh& mesh, std::vector<std::string>& names);

class RayOracle {
 public:
  /// Three corners a triangle, near the origin.
  explicit RayOracle(const std::vector<Vertex>& corners);
  explicit RayOracle(const RealMesh& mesh);
  ~RayOracle();

  Box bounds() const;

  /// The heights that a vehicle could stand at, lowest first, by the default rules. Nothing if the
  /// point is within `margin` of a step, or under a face that is too steep.
  std::optional<std::vector<double>> levels(Point p, double margin) const;

  struct Hit {
    double distance;
    Vertex normal;  ///< Unit, to either side.
  };
  /// `way` is a unit vector.
  std::optional<Hit> first_hit(const Vertex& origin, const Vertex& way, double length) const;

 private:
  struct Scene;
  std::unique_ptr<Scene> scene_;
};

}  // namespace underfoot::testing
