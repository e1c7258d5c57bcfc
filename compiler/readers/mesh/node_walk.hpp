// Gathers the meshes that hang from a tree of nodes into one model.
#pragma once

#include <string>
#include <vector>

#include "compiler/readers/mesh/model.hpp"
#include "compiler/readers/mesh/transform3.hpp"

namespace underfoot::mesh {

/// Thrown for something that a viewer draws and a reader cannot. It stops the compiler only if the
/// layout wants that node.
struct NotRead {
  std::string what;     ///< Such as "a NURBS surface".
  std::string way_out;  ///< Such as "convert it to polygons".
};

/// A mesh as it is stored, before any node places it.
struct StoredMesh {
  std::string name;
  std::vector<Vec3> vertices;
  std::vector<uint32_t> corners;
  std::vector<Polygon> polygons;  ///< Here a `part` is a place in the node's list of materials.
  bool in_floats = false;
};

/// A material, as one node binds it.
struct NodeMaterial {
  std::string name;
  bool double_sided = false;
  std::string texture = {};
};

/// A stored mesh's vertices, where one node puts them.
struct PlacedVertices {
  std::vector<Vec3> vertices;
  bool mirrored = false;
};

PlacedVertices placed_by(const Transform3& transform, std::vector<Vec3> vertices);

/// Every call throws Error when the file passes a limit.
class NodeWalk {
 public:
  /// Nodes that hold themselves reach this limit too.
  static constexpr size_t kMaxDepth = 1000;

  NodeWalk(std::string file, Reporter& reporter) : file_(std::move(file)), reporter_(reporter) {}

  void enter(std::string node_name);
  void leave() { names_.pop_back(); }

  /// These apply to the node that was entered last.
  void add(const StoredMesh& mesh, const PlacedVertices& placed,
           const std::vector<NodeMaterial>& materials);
  /// The layout may want the mesh by its own name or a material's, so these are its `other_names`.
  void refuse(const NotRead& fault, const std::vector<std::string>& other_names = {});
  void skip_hidden() { skipped_hidden_ = true; }

  /// Throws Error if there is nothing but hidden meshes.
  Model finish();

 private:
  void count_work(size_t items);

  std::string file_;
  Reporter& reporter_;
  Model model_;
  std::vector<std::string> names_;  ///< Of the nodes from the root down.
  size_t nodes_ = 0, unreported_ = 0;
  bool skipped_hidden_ = false;
};

}  // namespace underfoot::mesh
