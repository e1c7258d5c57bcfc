// An FBX geometry's polygons, and the deformers that move its vertices.
#pragma once

#include "compiler/readers/mesh/fbx/objects.hpp"
#include "compiler/readers/mesh/node_walk.hpp"

namespace underfoot::mesh::fbx {

/// Blend shapes are applied at their stored weights. Curves give no polygons. Throws Error or
/// NotRead.
StoredMesh read_geometry(const Object& geometry);

/// Places the `vertices` of `geometry` in the scene: by its skin if it has one, and otherwise by
/// `node`, which stands at `world`. Throws Error or NotRead.
PlacedVertices place_geometry(const Object& geometry, const std::vector<Vec3>& vertices,
                              const Object& node, const Transform3& world);

}  // namespace underfoot::mesh::fbx
