#include <tiny_gltf.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.hpp"
#include "base/os/replacing_file.hpp"
#include "compiler/export/mesh_files.hpp"
#include "compiler/readback/relief.hpp"

namespace underfoot {
namespace {

struct StoredVertex {
  std::array<float, 3> position, normal;
};

/// glTF allows only UTF-8, so any other byte becomes a replacement character.
std::string as_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

tinygltf::Material gltf_material(uint16_t id, const std::string& name) {
  const Colour colour = material_colour(id);
  const auto linear = [](uint8_t value) { return std::pow(value / 255.0, 2.2); };
  tinygltf::Material material;
  material.name = as_utf8(name);
  material.doubleSided = true;
  material.pbrMetallicRoughness.baseColorFactor = {linear(colour.r), linear(colour.g),
                                                   linear(colour.b), 1};
  material.pbrMetallicRoughness.metallicFactor = 0;
  return material;
}

/// Describes `count` items that begin `offset` bytes into a buffer view. Returns its index.
int add_accessor(tinygltf::Model& model, int view, size_t offset, size_t count, bool is_vector) {
  tinygltf::Accessor& accessor = model.accessors.emplace_back();
  accessor.bufferView = view, accessor.byteOffset = offset, accessor.count = count;
  accessor.type = is_vector ? TINYGLTF_TYPE_VEC3 : TINYGLTF_TYPE_SCALAR;
  accessor.componentType =
      is_vector ? TINYGLTF_COMPONENT_TYPE_FLOAT : TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
  return static_cast<int>(model.accessors.size()) - 1;
}

/// Begins a buffer view of `bytes` at the end of the buffer.
tinygltf::BufferView& add_view(tinygltf::Model& model, size_t bytes, int target) {
  tinygltf::BufferView& view = model.bufferViews.emplace_back();
  view.buffer = 0, view.byteOffset = model.buffers[0].data.size(), view.byteLength = bytes;
  view.target = target;
  return view;
}

void append_to_buffer(tinygltf::Model& model, const void* data, size_t bytes) {
  const auto* first = static_cast<const unsigned char*>(data);
  model.buffers[0].data.insert(model.buffers[0].data.end(), first, first + bytes);
}

/// Fills view 0 and accessors 0 and 1, and moves the node to the middle of the vertices.
void add_vertices(tinygltf::Model& model, const std::vector<SurfaceMesh::Vertex>& vertices) {
  add_view(model, vertices.size() * sizeof(StoredVertex), TINYGLTF_TARGET_ARRAY_BUFFER).byteStride =
      sizeof(StoredVertex);
  add_accessor(model, 0, offsetof(StoredVertex, position), vertices.size(), true);
  add_accessor(model, 0, offsetof(StoredVertex, normal), vertices.size(), true);
  const auto y_up = [](const SurfaceMesh::Vertex& v) { return std::array{v.x, v.z, -v.y}; };
  std::vector<double>& middle = model.nodes[0].translation;
  for (int k = 0; k < 3; ++k) {
    const auto [low, high] =
        std::ranges::minmax(vertices, {}, [&](const auto& v) { return y_up(v)[k]; });
    middle.push_back(std::round((y_up(low)[k] + y_up(high)[k]) / 2));
    model.accessors[0].minValues.push_back(static_cast<float>(y_up(low)[k] - middle[k]));
    model.accessors[0].maxValues.push_back(static_cast<float>(y_up(high)[k] - middle[k]));
  }
  for (const SurfaceMesh::Vertex& vertex : vertices) {
    StoredVertex stored{{}, {vertex.normal[0], vertex.normal[2], -vertex.normal[1]}};
    for (int k = 0; k < 3; ++k)
      stored.position[k] = static_cast<float>(y_up(vertex)[k] - middle[k]);
    append_to_buffer(model, &stored, sizeof stored);
  }
}

}  // namespace

void write_glb(const std::filesystem::path& path, SurfaceMesh mesh,
               const TerrainDescription& terrain, const std::string& crs) {
  const size_t index_bytes = mesh.triangle_count() * sizeof(SurfaceMesh::Triangle);
  const size_t bytes = mesh.vertices.size() * sizeof(StoredVertex) + index_bytes;
  constexpr size_t kMostJsonBytes = 64 << 20;
  if (bytes + kMostJsonBytes > UINT32_MAX) {
    throw Error(path.string() + ": would take " + size_text(bytes) +
                ", and a GLB file holds 4 GiB; give smaller --bounds or a larger --spacing");
  }
  tinygltf::Model model;
  model.asset.generator = "Underfoot";
  if (!crs.empty()) {
    model.asset.extras =
        tinygltf::Value(tinygltf::Value::Object{{"crs", tinygltf::Value(as_utf8(crs))}});
  }
  model.scenes.emplace_back().nodes = {0};
  model.nodes.emplace_back().name = model.meshes.emplace_back().name = "terrain";
  model.defaultScene = model.nodes[0].mesh = 0;
  model.buffers.emplace_back().data.reserve(bytes);

  // tinygltf copies the whole buffer to write it, so the mesh is freed as it is used.
  add_vertices(model, std::exchange(mesh.vertices, {}));
  const size_t start =
      add_view(model, index_bytes, TINYGLTF_TARGET_ELEMENT_ARRAY_BUFFER).byteOffset;
  for (const auto& [id, triangles] : std::exchange(mesh.triangles, {})) {
    tinygltf::Primitive& primitive = model.meshes[0].primitives.emplace_back();
    primitive.mode = TINYGLTF_MODE_TRIANGLES;
    primitive.attributes = {{"POSITION", 0}, {"NORMAL", 1}};
    primitive.indices =
        add_accessor(model, 1, model.buffers[0].data.size() - start, 3 * triangles.size(), false);
    primitive.material = static_cast<int>(model.materials.size());
    model.materials.push_back(gltf_material(id, terrain.materials[id].name));
    append_to_buffer(model, triangles.data(), triangles.size() * sizeof(SurfaceMesh::Triangle));
  }

  ReplacingFile file(path);
  std::ofstream stream(file.path_while_open(), std::ios::binary);
  tinygltf::TinyGLTF().WriteGltfSceneToStream(&model, stream, false, true);
  if (!stream.flush()) file.fail(errno);
  file.commit();
}

}  // namespace underfoot
