// The triangles of one glTF primitive.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/readers/mesh/gltf_data.hpp"
#include "compiler/readers/mesh/gltf_transform.hpp"

namespace underfoot::mesh::gltf {

struct Shape {
  std::vector<Vec3> vertices;     ///< Only those that the triangles use.
  std::vector<uint32_t> corners;  ///< Three for each triangle.
  bool is_skinned = false;        ///< If so, the joints have already placed it in the scene.
};

/// What a node does to the vertices of its mesh.
struct Pose {
  std::span<const double> weights;  ///< Of the morph targets.
  std::vector<Transform3> joints;   ///< From the mesh to the scene. Empty if there is no skin.
};

/// Empty for points, lines, and a primitive with no positions. Throws Error, at `place`.
Shape shape_of(const tinygltf::Primitive& primitive, const Pose& pose, const std::string& place,
               Data& data);

}  // namespace underfoot::mesh::gltf
