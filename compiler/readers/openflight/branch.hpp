// What is seen of an OpenFlight database from close by, with its instances still shared.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "compiler/readers/mesh/model.hpp"

namespace underfoot::openflight {

/// The images of the x, y and z axes, then of the origin.
using Affine = std::array<Vec3, 4>;
inline constexpr Affine kUnmoved{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};

/// Polygons that look alike.
struct Sheaf {
  std::string material, texture;
  int surface_code = 0;
  std::vector<Vec3> corners;
  std::vector<uint32_t> sizes;  ///< Of each polygon.
};

struct Branch {
  std::string name;
  Affine transform = kUnmoved;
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
