#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/os/replacing_file.hpp"
#include "compiler/export/mesh_files.hpp"
#include "compiler/readback/relief.hpp"

namespace underfoot {
namespace {

using Json = nlohmann::json;
using Vector = std::array<double, 3>;

// Numbers that the glTF 2.0 specification gives.
constexpr int kFloat = 5126, kUnsignedInt = 5125;
constexpr int kVertexBuffer = 34962, kIndexBuffer = 34963;
constexpr uint32_t kGlbMagic = 0x46546C67, kJsonChunk = 0x4E4F534A, kBinaryChunk = 0x004E4942;

struct StoredVertex {
  std::array<float, 3> position, normal;
};

Vector y_up(const SurfaceMesh::Vertex& vertex) {
  return {vertex.x, vertex.z, -vertex.y};
}

/// In the file's axes.
struct Frame {
  explicit Frame(const SurfaceMesh& mesh) {
    for (const SurfaceMesh::Vertex& vertex : mesh.vertices) {
      const Vector p = y_up(vertex);
      for (int k = 0; k < 3; ++k) {
        low[k] = std::min(low[k], p[k]);
        high[k] = std::max(high[k], p[k]);
      }
    }
    for (int k = 0; k < 3; ++k) origin[k] = std::round((low[k] + high[k]) / 2);
  }
  std::array<float, 3> local(const Vector& p) const {
    return {static_cast<float>(p[0] - origin[0]), static_cast<float>(p[1] - origin[1]),
            static_cast<float>(p[2] - origin[2])};
  }

  Vector low{INFINITY, INFINITY, INFINITY}, high{-INFINITY, -INFINITY, -INFINITY}, origin{};
};

Json material_json(uint16_t id, const std::string& name) {
  const Colour colour = material_colour(id);
  const auto linear = [](uint8_t value) { return std::pow(value / 255.0, 2.2); };
  return {{"name", name},
          {"doubleSided", true},
          {"pbrMetallicRoughness",
           {{"baseColorFactor", {linear(colour.r), linear(colour.g), linear(colour.b), 1.0}},
            {"metallicFactor", 0.0}}}};
}

Json scene_json(const SurfaceMesh& mesh, const TerrainDescription& terrain, const Frame& frame) {
  const size_t count = mesh.vertices.size(), vertex_bytes = count * sizeof(StoredVertex);
  const auto accessor = [](int view, size_t offset, int component, size_t items, const char* type) {
    return Json{{"bufferView", view},
                {"byteOffset", offset},
                {"componentType", component},
                {"count", items},
                {"type", type}};
  };
  Json accessors = {accessor(0, 0, kFloat, count, "VEC3"),
                    accessor(0, offsetof(StoredVertex, normal), kFloat, count, "VEC3")};
  accessors[0]["min"] = frame.local(frame.low);
  accessors[0]["max"] = frame.local(frame.high);

  Json primitives = Json::array(), materials = Json::array();
  size_t index_bytes = 0;
  for (const auto& [id, triangles] : mesh.triangles) {
    primitives.push_back({{"attributes", {{"POSITION", 0}, {"NORMAL", 1}}},
                          {"indices", accessors.size()},
                          {"material", materials.size()}});
    accessors.push_back(accessor(1, index_bytes, kUnsignedInt, 3 * triangles.size(), "SCALAR"));
    materials.push_back(material_json(id, terrain.materials[id].name));
    index_bytes += triangles.size() * sizeof(SurfaceMesh::Triangle);
  }

  Json scene;
  scene["asset"] = {{"version", "2.0"}, {"generator", "Underfoot"}};
  if (!terrain.crs.empty()) scene["asset"]["extras"]["crs"] = terrain.crs;
  scene["scene"] = 0;
  scene["scenes"][0]["nodes"][0] = 0;
  scene["nodes"][0] = {{"name", "terrain"}, {"mesh", 0}, {"translation", frame.origin}};
  scene["meshes"][0] = {{"name", "terrain"}, {"primitives", primitives}};
  scene["materials"] = materials;
  scene["accessors"] = accessors;
  scene["bufferViews"][0] = {{"buffer", 0},
                             {"byteLength", vertex_bytes},
                             {"byteStride", sizeof(StoredVertex)},
                             {"target", kVertexBuffer}};
  scene["bufferViews"][1] = {{"buffer", 0},
                             {"byteOffset", vertex_bytes},
                             {"byteLength", index_bytes},
                             {"target", kIndexBuffer}};
  scene["buffers"][0]["byteLength"] = vertex_bytes + index_bytes;
  return scene;
}

void append_vertices(ReplacingFile& file, const SurfaceMesh& mesh, const Frame& frame) {
  constexpr size_t kChunk = 1 << 16;
  std::vector<StoredVertex> stored;
  for (size_t first = 0; first < mesh.vertices.size(); first += kChunk) {
    stored.clear();
    for (size_t k = first; k < std::min(first + kChunk, mesh.vertices.size()); ++k) {
      const auto& normal = mesh.vertices[k].normal;
      stored.push_back({frame.local(y_up(mesh.vertices[k])), {normal[0], normal[2], -normal[1]}});
    }
    file.append(stored.data(), stored.size() * sizeof(StoredVertex));
  }
}

}  // namespace

void write_glb(const std::filesystem::path& path, const SurfaceMesh& mesh,
               const TerrainDescription& terrain) {
  const Frame frame(mesh);
  const Json scene = scene_json(mesh, terrain, frame);
  std::string text = scene.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const uint64_t binary = scene["buffers"][0]["byteLength"];
  const uint64_t total = 7 * sizeof(uint32_t) + text.size() + binary;
  if (total > UINT32_MAX) {
    throw Error(path.string() + ": would take " + size_text(total) +
                ", and a GLB file holds 4 GiB; give smaller --bounds or a larger --spacing");
  }

  ReplacingFile file(path);
  const auto append_words = [&](std::initializer_list<uint32_t> words) {
    file.append(words.begin(), words.size() * sizeof(uint32_t));
  };
  append_words({kGlbMagic, 2, static_cast<uint32_t>(total)});
  append_words({static_cast<uint32_t>(text.size()), kJsonChunk});
  file.append(text);
  append_words({static_cast<uint32_t>(binary), kBinaryChunk});
  append_vertices(file, mesh, frame);
  for (const auto& [id, triangles] : mesh.triangles) {
    file.append(triangles.data(), triangles.size() * sizeof(SurfaceMesh::Triangle));
  }
  file.commit();
}

}  // namespace underfoot
