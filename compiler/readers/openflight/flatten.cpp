#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "compiler/readers/openflight/branch.hpp"

namespace underfoot::openflight {
namespace {

class Unfolder {
 public:
  explicit Unfolder(mesh::Model& model) : model_(model) {}

  void add(const Branch& branch, mesh::Transform3 world) {
    if (!branch.name.empty()) names_.push_back(branch.name);
    if (!branch.missing.empty()) model_.parts.push_back({names_, {}, {}, branch.missing});
    // The file has its matrices in floats, though not its vertices.
    const Vec3 shift = world.direction(branch.transform.origin);
    model_.largest_float =
        std::max({model_.largest_float, std::abs(shift.x), std::abs(shift.y), std::abs(shift.z)});
    for (int copy = 0; copy <= branch.replicas; ++copy) {
      if (copy > 0 || branch.replicas == 0) world = world * branch.transform;
      for (const Sheaf& sheaf : branch.sheaves) add(sheaf, world);
      for (const auto& child : branch.children) add(*child, world);
    }
    if (!branch.name.empty()) names_.pop_back();
  }

 private:
  void add(const Sheaf& sheaf, const mesh::Transform3& world) {
    mesh::Part& part = model_.parts.emplace_back(mesh::Part{names_, sheaf.material});
    if (!sheaf.texture.empty()) part.names.push_back(sheaf.texture);
    part.texture = sheaf.texture;
    if (sheaf.surface_code != 0) part.code = fmt::format("smc{}", sheaf.surface_code);
    const bool mirrored = world.mirrors();
    const Vec3* first = sheaf.corners.data();
    for (const uint32_t size : sheaf.sizes) {
      for (uint32_t k = 0; k < size; ++k) {
        model_.corners.push_back(model_.vertices.size());
        model_.vertices.push_back(world.point(first[mirrored && k > 0 ? size - k : k]));
      }
      model_.close_polygon();
      first += size;
    }
  }

  mesh::Model& model_;
  std::vector<std::string> names_;  ///< Of the nodes from the root down.
};

}  // namespace

mesh::Model flatten(const Scene& scene, const std::string& file) {
  if (scene.root->weight > mesh::kMaxTriangles) {
    throw Error(
        fmt::format("{}: its instances make more triangles and nodes than the limit of {}; "
                    "export the ground alone",
                    file, mesh::kMaxTriangles));
  }
  mesh::Model model;
  model.units = scene.units;
  model.up = 'z';
  model.warnings = scene.warnings;
  Unfolder(model).add(*scene.root, mesh::Transform3());
  return model;
}

}  // namespace underfoot::openflight
