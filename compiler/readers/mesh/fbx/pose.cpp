#include "compiler/readers/mesh/fbx/pose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/readers/mesh/node_walk.hpp"

namespace underfoot::mesh::fbx {
namespace {

constexpr Vec3 kUnscaled{1, 1, 1};
constexpr const char* kBakeTransform = "bake the node's transform";

Vec3 product(const Vec3& a, const Vec3& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

/// Turns about the fixed axes, in the order in which `order` names them.
Transform3 euler(const Vec3& degrees, std::string_view order = "xyz") {
  Transform3 all;
  for (const char axis : order) {
    all = (axis == 'x'   ? Transform3::turn({1, 0, 0}, degrees.x)
           : axis == 'y' ? Transform3::turn({0, 1, 0}, degrees.y)
                         : Transform3::turn({0, 0, 1}, degrees.z)) *
          all;
  }
  return all;
}

Transform3 rotation_of(const Object& node) {
  const Vec3 degrees = node.vector("Lcl Rotation");
  // These two switch off the order and the turns before and after.
  if (node.number("RotationActive", 1) == 0 || node.number("RotationSpaceForLimitOnly", 0) != 0)
    return euler(degrees);
  // The seventh, "spheric", differs from the first only between the keys of an animation.
  constexpr std::array kOrders{"xyz", "xzy", "yzx", "yxz", "zxy", "zyx", "xyz"};
  const double order = node.number("RotationOrder", 0);
  if (!(order >= 0 && order < kOrders.size()))
    throw NotRead{fmt::format("RotationOrder {}", order), kBakeTransform};
  const Transform3 post_undone = euler(Vec3{} - node.vector("PostRotation"), "zyx");
  return euler(node.vector("PreRotation")) * euler(degrees, kOrders[static_cast<size_t>(order)]) *
         post_undone;
}

/// Some viewers clamp a value to its limits and some do not, so there is no one right answer.
void check_limits(const Object& node, const std::string& channel, const Vec3& otherwise) {
  constexpr double kRounding = 1e-4;
  if (node.number(channel + "Active", 0) == 0) return;
  const Vec3 value = node.vector("Lcl " + channel, otherwise);
  const auto check = [&](const std::string& limit, const Vec3& excess) {
    for (const auto& [axis, by] : {std::pair{"X", excess.x}, {"Y", excess.y}, {"Z", excess.z}}) {
      if (by > kRounding && node.number(limit + axis, 0) != 0)
        throw NotRead{fmt::format("a value beyond its limit {}{}", limit, axis), kBakeTransform};
    }
  };
  check(channel + "Min", node.vector(channel + "Min") - value);
  check(channel + "Max", value - node.vector(channel + "Max", otherwise));
}

}  // namespace

Pose pose_under(const Pose& parent, const Object& node) {
  check_limits(node, "Translation", {});
  check_limits(node, "Rotation", {});
  check_limits(node, "Scaling", kUnscaled);

  const auto about = [&](const char* pivot, const Transform3& transform) {
    const Vec3 centre = node.vector(pivot);
    return Transform3::shift(centre) * transform * Transform3::shift(Vec3{} - centre);
  };
  const auto shift = [&](const char* by) { return Transform3::shift(node.vector(by)); };
  const Vec3 scale = node.vector("Lcl Scaling", kUnscaled);
  Transform3 local = rotation_of(node);
  local.origin =
      (shift("Lcl Translation") * shift("RotationOffset") * about("RotationPivot", local) *
       shift("ScalingOffset") * about("ScalingPivot", Transform3::scale(scale)))
          .origin;

  // With 1 (RSrs) the parent's scale acts along the parent's axes, and with 0 (RrSs) along the
  // child's. With 2 (Rrs) the child is moved by the parent's own scale, but not resized.
  const double inherit = node.number("InheritType", 1);
  if (inherit == 1) return {parent.world() * local, scale};
  if (inherit != 0 && inherit != 2)
    throw NotRead{fmt::format("InheritType {}", inherit), kBakeTransform};
  local.origin = product(local.origin, parent.scale);
  const Vec3 inherited = inherit == 0 ? parent.scale : parent.inherited_scale;
  return {parent.unscaled * local, product(scale, inherited), inherited};
}

Pose pose_in_scene(const Object& node) {
  std::vector<const Object*> chain{&node};
  for (;;) {
    const std::vector<const Object*>& parents = chain.back()->parents;
    const auto parent = std::find_if(parents.begin(), parents.end(),
                                     [](const Object* above) { return above->type() == "Model"; });
    if (parent == parents.end()) break;
    if (chain.size() > NodeWalk::kMaxDepth) node.file->fail(*node.record, "it is its own parent");
    chain.push_back(*parent);
  }
  Pose pose;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) pose = pose_under(pose, **link);
  return pose;
}

Transform3 geometric_transform(const Object& node) {
  return Transform3::shift(node.vector("GeometricTranslation")) *
         euler(node.vector("GeometricRotation")) *
         Transform3::scale(node.vector("GeometricScaling", kUnscaled));
}

}  // namespace underfoot::mesh::fbx
