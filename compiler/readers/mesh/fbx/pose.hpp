// Where an FBX node stands when no animation plays.
#pragma once

#include "compiler/readers/mesh/fbx/objects.hpp"
#include "compiler/readers/mesh/transform3.hpp"

namespace underfoot::mesh::fbx {

/// A node's place in the scene. A child's InheritType may take its parent's scale apart from the
/// rest, so that is kept apart too.
struct Pose {
  Transform3 unscaled;
  Vec3 scale{1, 1, 1};
  Vec3 inherited_scale{1, 1, 1};  ///< The factor of `scale` that came from above.

  Transform3 world() const { return unscaled * Transform3::scale(scale); }
};

/// Throws NotRead.
Pose pose_under(const Pose& parent, const Object& node);
/// The same, under the node's first parent, and so on up to the root.
Pose pose_in_scene(const Object& node);

/// Moves a node's own mesh, but not its children.
Transform3 geometric_transform(const Object& node);

}  // namespace underfoot::mesh::fbx
