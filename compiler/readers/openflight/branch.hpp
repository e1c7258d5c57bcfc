// What is seen of an OpenFlight database from close by, with its instances still shared.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "compiler/readers/mesh/model.hpp"
#include "compiler/readers/mesh/transform3.hpp"

namespace underfoot::openflight {

/// Polygons that look alike.
struct Sheaf {
  std::string material, texture;
  int surface_code = 0;
  std::vector<Vec3> corners;
  std::vector<uint32_t> sizes;  ///< Of each polygon.
};

struct Branch {
  std::string name;
  mesh::Transform3 transform;
  /// If not 0, it appears untransformed, and this many times more, each transformed from the last.
  int replicas = 0;
  std::vector<Sheaf> sheaves;
  std::vector<std::shared_ptr<const Branch>> children;
  std::string missing;  ///< Why an external reference leads nowhere, if it does not.

  double weight = 1;  ///< Nodes and triangles, with every copy counted.
  int height = 1;     ///< Levels from here down.
};

struct Scene {
  std::shared_ptr<const Branch> root;
  double units = 0;  ///< The first file's, to which the others are scaled.
  std::vector<std::string> warnings;
};

/// Reads a file and those that it refers to. Throws Error.
Scene read_scene(const std::filesystem::path& path);

/// Throws Error, starting with `file`, if the copies would be too many.
mesh::Model flatten(const Scene& scene, const std::string& file);

}  // namespace underfoot::openflight
