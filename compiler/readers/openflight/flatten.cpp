#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "compiler/readers/openflight/branch.hpp"

namespace underfoot::openflight {
namespace {

Vec3 applied(const Affine& m, const Vec3& v, double w = 1) {
  return {m[0].x * v.x + m[1].x * v.y + m[2].x * v.z + m[3].x * w,
          m[0].y * v.x + m[1].y * v.y + m[2].y * v.z + m[3].y * w,
          m[0].z * v.x + m[1].z * v.y + m[2].z * v.z + m[3].z * w};
}

Affine composed(const Affine& outer, const Affine& inner) {
  return {applied(outer, inner[0], 0), applied(outer, inner[1], 0), applied(outer, inner[2], 0),
          applied(outer, inner[3])};
}

bool mirrors(const Affine& m) {
  const Vec3 n = cross(m[0], m[1]);
  return n.x * m[2].x + n.y * m[2].y + n.z * m[2].z < 0;
}

class Unfolder {
 public:
  explicit Unfolder(mesh::Model& model) : model_(model) {}

  void add(const Branch& branch, Affine world) {
    if (!branch.name.empty()) names_.push_back(branch.name);
    if (!branch.missing.empty()) model_.parts.push_back({names_, {}, {}, branch.missing});
    // The file has its matrices in floats, though not its vertices.
    const Vec3 shift = applied(world, branch.transform[3], 0);
    model_.largest_float =
        std::max({model_.largest_float, std::abs(shift.x), std::abs(shift.y), std::abs(shift.z)});
    for (int copy = 0; copy <= branch.replicas; ++copy) {
      if (copy > 0 || branch.replicas == 0) world = composed(world, branch.transform);
      for (const Sheaf& sheaf : branch.sheaves) add(sheaf, world);
      for (const auto& child : branch.children) add(*child, world);
    }
    if (!branch.name.empty()) names_.pop_back();
  }

 private:
  void add(const Sheaf& sheaf, const Affine& world) {
    mesh::Part& part = model_.parts.emplace_back(mesh::Part{names_, sheaf.material});
    if (!sheaf.texture.empty()) part.names.push_back(sheaf.texture);
    part.texture = sheaf.texture;
    if (sheaf.surface_code != 0) part.code = fmt::format("smc{}", sheaf.surface_code);
    const bool mirrored = mirrors(world);
    const Vec3* first = sheaf.corners.data();
    for (const uint32_t size : sheaf.sizes) {
      for (uint32_t k = 0; k < size; ++k) {
        model_.corners.push_back(model_.vertices.size());
        model_.vertices.push_back(applied(world, first[mirrored && k > 0 ? size - k : k]));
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
  Unfolder(model).add(*scene.root, kUnmoved);
  return model;
}

}  // namespace underfoot::openflight
