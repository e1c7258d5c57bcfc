// glTF and GLB: the triangles that a viewer draws of the default scene, before any animation.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text/words.hpp"
#include "compiler/readers/mesh/gltf_shape.hpp"
#include "compiler/readers/mesh/model.hpp"

namespace underfoot::mesh {
namespace gltf {
namespace {

constexpr size_t kDeepestNode = 1000;
/// Nodes should form trees, but some files give one several parents, and each then repeats it.
constexpr size_t kMostRepeatedNodes = 1'000'000;

std::string place_of_node(int node) {
  return fmt::format("nodes[{}]", node);
}

/// No texture can make such a material show, because its alpha only multiplies the factor's.
bool is_invisible(const tinygltf::Material& material) {
  const std::vector<double>& colour = material.pbrMetallicRoughness.baseColorFactor;
  const double alpha = colour.size() == 4 ? colour[3] : 1;
  return (material.alphaMode == "BLEND" && alpha == 0) ||
         (material.alphaMode == "MASK" && alpha < material.alphaCutoff);
}

class SceneReader {
 public:
  SceneReader(const Document& document, Reporter& reporter)
      : document_(document), gltf_(document.model), reporter_(reporter), data_(document) {
    parents_.assign(gltf_.nodes.size(), -1);
    for (int i = 0; std::cmp_less(i, gltf_.nodes.size()); ++i) {
      for (const int child : gltf_.nodes[i].children) parents_[child] = i;
      const auto& coarser = extension_member(gltf_.nodes[i].extensions, kLevelsOfDetail, "ids");
      for (int k = 0; std::cmp_less(k, coarser.ArrayLen()); ++k) {
        if (const int id = coarser.Get(k).GetNumberAsInt(); id != i) coarser_levels_.insert(id);
      }
    }
  }

  Model read() {
    if (gltf_.scenes.empty())
      document_.fail("scenes", "there is none, so a viewer draws nothing", "export a scene");
    for (const int node : gltf_.scenes[std::max(gltf_.defaultScene, 0)].nodes) visit(node, {});
    for (const int material : invisible_) {
      model_.warnings.push_back(fmt::format(
          "{}: left out the faces of materials[{}] {}, which is wholly transparent; make it opaque "
          "if they are ground",
          document_.path.string(), material, excerpt(gltf_.materials[material].name)));
    }
    model_.up = 'y';
    model_.units = 1;
    return std::move(model_);
  }

 private:
  void check_depth(size_t depth, int node) const {
    if (depth < kDeepestNode) return;
    document_.fail(
        place_of_node(node),
        fmt::format("nodes form a loop, or nest deeper than the limit of {}", kDeepestNode),
        "flatten the model");
  }

  Transform3 own_transform(int index) const {
    const tinygltf::Node& node = gltf_.nodes[index];
    const std::string place = place_of_node(index);
    return node.matrix.empty()
               ? from_parts(node.translation, node.rotation, node.scale, place, document_)
               : from_matrix(node.matrix, place, document_);
  }

  void visit(int index, const Transform3& parent) {
    const tinygltf::Node& node = gltf_.nodes[index];
    const tinygltf::Value& visible = extension_member(node.extensions, kVisibility, "visible");
    if ((visible.IsBool() && !visible.Get<bool>()) || coarser_levels_.contains(index)) return;
    check_depth(above_.size(), index);
    if (++visits_ > gltf_.nodes.size() + kMostRepeatedNodes) {
      document_.fail(
          place_of_node(index),
          fmt::format("nodes with several parents repeat more than the limit of {} times",
                      kMostRepeatedNodes),
          "flatten the model");
    }
    const Transform3 world = parent * own_transform(index);
    above_.push_back(index);
    if (node.mesh >= 0) add_mesh(index, world);
    for (const int child : node.children) visit(child, world);
    above_.pop_back();
  }

  /// A joint may be hidden, or in no scene, so its transform is found from below.
  std::vector<Transform3> joints_of(int index) {
    const tinygltf::Skin& skin = gltf_.skins[index];
    const std::string place = fmt::format("skins[{}]", index);
    std::vector<Transform3> joints(skin.joints.size());
    if (skin.inverseBindMatrices >= 0) {
      const std::span<const double> binds =
          data_.shared(skin.inverseBindMatrices, TINYGLTF_TYPE_MAT4);
      if (binds.size() < 16 * joints.size())
        document_.fail(place, "it has fewer inverseBindMatrices than joints");
      for (size_t i = 0; i < joints.size(); ++i)
        joints[i] = from_matrix(binds.subspan(16 * i, 16), place, document_);
    }
    for (size_t i = 0; i < joints.size(); ++i) {
      size_t depth = 0;
      for (int node = skin.joints[i]; node >= 0; node = parents_[node]) {
        check_depth(depth++, node);
        joints[i] = own_transform(node) * joints[i];
      }
    }
    return joints;
  }

  /// Where the node's mesh is drawn, in the node's frame.
  std::vector<Transform3> instances_of(int index) {
    const tinygltf::Node& node = gltf_.nodes[index];
    const tinygltf::Value& attributes =
        extension_member(node.extensions, kInstancing, "attributes");
    const std::string place = fmt::format("nodes[{}].extensions.{}", index, kInstancing);
    std::optional<size_t> count;
    const auto values_of = [&](const char* name, int type) -> std::vector<double> {
      if (!attributes.Has(name)) return {};
      const int accessor = attributes.Get(name).GetNumberAsInt();
      if (count && count != gltf_.accessors[accessor].count)
        document_.fail(place, "its attributes differ in count");
      count = gltf_.accessors[accessor].count;
      return data_.read(accessor, type);
    };
    const std::vector<double> moves = values_of("TRANSLATION", TINYGLTF_TYPE_VEC3);
    const std::vector<double> turns = values_of("ROTATION", TINYGLTF_TYPE_VEC4);
    const std::vector<double> scales = values_of("SCALE", TINYGLTF_TYPE_VEC3);
    if (count && node.skin >= 0) {
      document_.fail(place, "it repeats a mesh that has a skin, which glTF leaves undefined",
                     "export the mesh without one of the two");
    }
    std::vector<Transform3> instances(count.value_or(1));
    for (size_t i = 0; i < instances.size(); ++i) {
      const auto nth = [&](std::span<const double> all, size_t width) {
        return all.empty() ? all : all.subspan(i * width, width);
      };
      instances[i] = from_parts(nth(moves, 3), nth(turns, 4), nth(scales, 3), place, document_);
    }
    return instances;
  }

  void add_mesh(int index, const Transform3& world) {
    const tinygltf::Node& node = gltf_.nodes[index];
    const tinygltf::Mesh& mesh = gltf_.meshes[node.mesh];
    const std::vector<Transform3> instances = instances_of(index);
    const Pose pose{node.weights.empty() ? mesh.weights : node.weights,
                    node.skin < 0 ? std::vector<Transform3>() : joints_of(node.skin)};
    const int posed_by = node.weights.empty() && node.skin < 0 ? -1 : index;
    for (size_t i = 0; i < mesh.primitives.size(); ++i) {
      const tinygltf::Primitive& primitive = mesh.primitives[i];
      if (primitive.material >= 0 && is_invisible(gltf_.materials[primitive.material])) {
        invisible_.insert(primitive.material);
        continue;
      }
      const auto [known, is_new] = shapes_.try_emplace({&primitive, posed_by});
      Shape& shape = known->second;
      if (is_new) {
        shape = shape_of(primitive, pose, fmt::format("meshes[{}].primitives[{}]", node.mesh, i),
                         data_);
      }
      if (shape.corners.empty()) continue;
      if (model_.polygons.size() + shape.corners.size() / 3 * instances.size() > kMaxTriangles) {
        document_.fail(
            place_of_node(index),
            fmt::format("its instances make more triangles than the limit of {}", kMaxTriangles),
            "export the ground alone");
      }
      start_part(mesh, primitive);
      for (const Transform3& instance : instances) add_copy(shape, world, instance);
    }
  }

  void start_part(const tinygltf::Mesh& mesh, const tinygltf::Primitive& primitive) {
    Part& part = model_.parts.emplace_back();
    for (const int node : above_) part.names.push_back(gltf_.nodes[node].name);
    part.names.push_back(mesh.name);
    if (primitive.material < 0) return;
    part.material = gltf_.materials[primitive.material].name;
    part.double_sided = gltf_.materials[primitive.material].doubleSided;
    part.texture = document_.textures[primitive.material];
  }

  void add_copy(const Shape& shape, const Transform3& world, const Transform3& instance) {
    const Transform3 placed = world * instance;
    const Transform3 to_scene = shape.is_skinned ? Transform3() : placed;
    // The nodes' translations are decimal text, and so lose nothing to 32-bit floats.
    const Vec3 node_origin = world.origin, copy_origin = to_scene.origin;
    const size_t first = model_.vertices.size();
    for (const Vec3& vertex : shape.vertices) {
      const Vec3 v = model_.vertices.emplace_back(to_scene.point(vertex));
      for (const Vec3& d : {v - node_origin, v - copy_origin}) {
        model_.largest_float =
            std::max({model_.largest_float, std::abs(d.x), std::abs(d.y), std::abs(d.z)});
      }
    }
    const size_t second = placed.mirrors() ? 2 : 1;
    for (size_t i = 0; i < shape.corners.size(); i += 3) {
      for (const size_t k : {i, i + second, i + 3 - second})
        model_.corners.push_back(first + shape.corners[k]);
      model_.close_polygon();
      if (model_.polygons.size() % kItemsPerReport == 0)
        reporter_.progress("reading", visits_ - 1, std::max(visits_, gltf_.nodes.size()));
    }
  }

  const Document& document_;
  const tinygltf::Model& gltf_;
  Reporter& reporter_;
  Data data_;
  std::vector<int> parents_;
  std::set<int> coarser_levels_;  ///< Nodes that stand in for another at a distance.
  std::set<int> invisible_;       ///< Materials whose faces were left out.
  /// By primitive, and by the node that poses it, or -1 if it is as its mesh has it.
  std::map<std::pair<const tinygltf::Primitive*, int>, Shape> shapes_;
  std::vector<int> above_;  ///< The nodes from the root down to the one being read.
  size_t visits_ = 0;
  Model model_;
};

}  // namespace
}  // namespace gltf

Model read_gltf(const std::filesystem::path& path, Reporter& reporter) {
  const gltf::Document document(path);
  return gltf::SceneReader(document, reporter).read();
}

}  // namespace underfoot::mesh
