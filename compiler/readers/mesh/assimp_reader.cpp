// glTF. Assimp holds coordinates in floats; transforms are applied in doubles.
#include <assimp/DefaultIOSystem.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <fmt/format.h>

#include <algorithm>
#include <assimp/Importer.hpp>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "compiler/readers/input_file.hpp"
#include "compiler/readers/mesh/model.hpp"
#include "compiler/readers/read_guard.hpp"

namespace underfoot::mesh {
namespace {

constexpr int kMaxNodeDepth = 1000;

using Matrix = aiMatrix4x4t<double>;

/// A model may keep its vertices in other files.
class GuardedFiles : public Assimp::DefaultIOSystem {
  Assimp::IOStream* Open(const char* name, const char* mode) override {
    return DefaultIOSystem::Open(ReadGuard::checked(name).c_str(), mode);
  }
};

class Flattener {
 public:
  Flattener(const aiScene& scene, std::string file, Model& model)
      : scene_(scene), file_(std::move(file)), model_(model) {}

  /// Adds what hangs from `node`, whose own transform is already in `world`.
  void add(const aiNode& node, const Matrix& world, int depth) {
    if (depth > kMaxNodeDepth) {
      throw Error(fmt::format("{}: nodes nest deeper than the limit of {}; flatten the model",
                              file_, kMaxNodeDepth));
    }
    for (unsigned i = 0; i < node.mNumMeshes; ++i) {
      if (node.mMeshes[i] < scene_.mNumMeshes) add(*scene_.mMeshes[node.mMeshes[i]], world);
    }
    for (unsigned i = 0; i < node.mNumChildren; ++i) {
      const aiNode& child = *node.mChildren[i];
      names_.emplace_back(child.mName.C_Str());
      add(child, world * Matrix(child.mTransformation), depth + 1);
      names_.pop_back();
    }
  }

  void add_name(const aiString& name) { names_.emplace_back(name.C_Str()); }

 private:
  void add(const aiMesh& mesh, const Matrix& world) {
    const size_t first = model_.vertices.size();
    if (model_.polygons.size() + mesh.mNumFaces > kMaxTriangles ||
        first + mesh.mNumVertices > 3 * kMaxTriangles) {
      throw Error(
          fmt::format("{}: its instances make more triangles than the limit of {}; export "
                      "the ground alone",
                      file_, kMaxTriangles));
    }
    Part& part = model_.parts.emplace_back(Part{names_, {}});
    part.names.emplace_back(mesh.mName.C_Str());
    if (mesh.mMaterialIndex < scene_.mNumMaterials) {
      part.material = scene_.mMaterials[mesh.mMaterialIndex]->GetName().C_Str();
    }
    add_vertices(mesh, world);
    const bool mirrored = world.Determinant() < 0;
    for (unsigned i = 0; i < mesh.mNumFaces; ++i) {
      const aiFace& face = mesh.mFaces[i];
      for (unsigned k = 0; k < face.mNumIndices; ++k) {
        const unsigned index = face.mIndices[mirrored && k > 0 ? face.mNumIndices - k : k];
        model_.corners.push_back(index < mesh.mNumVertices ? first + index : UINT32_MAX);
      }
      model_.close_polygon();
    }
  }

  void add_vertices(const aiMesh& mesh, const Matrix& world) {
    for (unsigned i = 0; i < mesh.mNumVertices; ++i) {
      const aiVector3t<double> v = world * aiVector3t<double>(mesh.mVertices[i]);
      model_.vertices.push_back({v.x, v.y, v.z});
      // A node's transform may cancel a large offset, but the precision that floats lost to it is
      // gone.
      model_.largest_float =
          std::max({model_.largest_float, std::abs(v.x), std::abs(v.y), std::abs(v.z),
                    std::abs(v.x - world.a4), std::abs(v.y - world.b4), std::abs(v.z - world.c4)});
    }
  }

  const aiScene& scene_;
  std::string file_;
  Model& model_;
  std::vector<std::string> names_;  ///< Of the nodes from the root down.
};

}  // namespace

Model read_with_assimp(const std::filesystem::path& path) {
  const InputFile readable(path);  // Unlike Assimp, this says why a file cannot be read.
  Assimp::Importer importer;
  importer.SetIOHandler(new GuardedFiles);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const aiScene* scene = importer.ReadFile(path.string(), 0);
  if (scene == nullptr || scene->mRootNode == nullptr) {
    throw Error(Fault::format, fmt::format("{}: it cannot be read ({}); export the mesh again",
                                           path.string(), trimmed(importer.GetErrorString())));
  }

  Model model;
  Flattener flattener(*scene, path.string(), model);
  const aiNode& root = *scene->mRootNode;
  flattener.add_name(root.mName);
  model.up = 'y';
  model.units = 1;
  flattener.add(root, root.mTransformation, 0);
  return model;
}

}  // namespace underfoot::mesh
