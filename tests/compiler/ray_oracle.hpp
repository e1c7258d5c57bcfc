// The levels of a mesh as Embree's rays find them, with none of the compiler's code.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/meshes.hpp"

namespace underfoot::testing {

/// A file under the real data's mesh/ folder, and what it does not say of itself.
struct RealMesh {
  std::string file;
  std::optional<double> units;
  bool inside_out = false;
};
const std::vector<RealMesh>& real_meshes();

class RayOracle {
 public:
  /// Three corners a triangle, near the origin.
  explicit RayOracle(const std::vector<Vertex>& corners);
  /// Read by Assimp, which applies the node transforms itself.
  explicit RayOracle(const RealMesh& mesh);
  ~RayOracle();

  Box bounds() const;

  /// The heights that a vehicle could stand at, lowest first, by the default rules. Nothing if the
  /// point is within `margin` of a step or of a face that is too steep.
  std::optional<std::vector<double>> levels(Point p, double margin) const;

 private:
  struct Scene;
  std::unique_ptr<Scene> scene_;
};

}  // namespace underfoot::testing
