// glTF and GLB: all that moves, hides or repeats geometry, and files that are damaged.
#include <assimp/types.h>
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <gmock/gmock.h>
#include <meshoptimizer.h>

#include <nlohmann/json.hpp>
#include <random>

#include "compiler/readers/materials.hpp"
#include "compiler/readers/mesh/mesh_source.hpp"
#include "compiler/readers/mesh/model.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing::gltf_test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using Heights = std::vector<double>;
/// x, y and z of each corner of each triangle, in the file's axes.
using Corners = std::vector<double>;

constexpr int kByte = 5120, kUnsignedByte = 5121, kShort = 5122, kUnsignedShort = 5123;
constexpr int kFloat = 5126;

/// A triangle that looks up, at a height of 1.
const Corners kTriangle{0, 1, 0, 4, 1, 0, 0, 1, -4};

template <class Value>
std::string packed(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

/// kTriangle, once for each move.
Corners moved(std::initializer_list<Vec3> moves) {
  Corners corners;
  for (const Vec3& by : moves) {
    for (size_t i = 0; i < 9; i += 3) {
      corners.insert(corners.end(),
                     {kTriangle[i] + by.x, kTriangle[i + 1] + by.y, kTriangle[i + 2] + by.z});
    }
  }
  return corners;
}

auto near(const Corners& corners, double tolerance = 1e-6) {
  return ::testing::Pointwise(::testing::DoubleNear(tolerance), corners);
}

/// Starts as a file with one node, which draws kTriangle.
class Gltf : public ::testing::Test {
 protected:
  Gltf() { floats("VEC3", {kTriangle.begin(), kTriangle.end()}); }

  void set(const std::string& path, const json& value) { root[json::json_pointer(path)] = value; }
  void set_text(const std::string& path, const char* text) { set(path, json::parse(text)); }
  void set_primitive(const std::string& path, const json& value) {
    set("/meshes/0/primitives/0/" + path, value);
  }

  size_t view(const std::string& bytes, int stride = 0) {
    json& views = root["bufferViews"];
    views.push_back({{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
    if (stride > 0) views.back()["byteStride"] = stride;
    binary += bytes + std::string(-bytes.size() % 4, '\0');
    root["buffers"][0]["byteLength"] = binary.size();
    return views.size() - 1;
  }
  size_t accessor(const json& view, int component, const std::string& type, size_t count,
                  bool normalized = false) {
    json& accessors = root["accessors"];
    accessors.push_back({{"componentType", component}, {"type", type}, {"count", count}});
    if (!view.is_null()) accessors.back()["bufferView"] = view;
    if (normalized) accessors.back()["normalized"] = true;
    return accessors.size() - 1;
  }
  size_t floats(const std::string& type, const std::vector<float>& values) {
    const size_t width = type == "MAT4" ? 16 : type.back() - '0';
    return accessor(view(packed(values)), kFloat, type, values.size() / width);
  }
  void set_indices(const std::vector<uint8_t>& indices) {
    set_primitive("indices",
                  accessor(view(packed(indices)), kUnsignedByte, "SCALAR", indices.size()));
  }

  std::string glb() const {
    std::string text = root.dump();
    text.append(-text.size() % 4, ' ');
    const uint32_t json_size = text.size(), binary_size = binary.size();
    return "glTF" + packed<uint32_t>({2, 28 + json_size + binary_size, json_size, 0x4E4F534A}) +
           text + packed<uint32_t>({binary_size, 0x004E4942}) + binary;
  }
  Corners corners_of(const std::string& name, const std::string& bytes) {
    const mesh::Model model = mesh::read_gltf(dir.write(name, bytes), said);
    Corners corners;
    for (const uint32_t corner : model.corners) {
      const Vec3& v = model.vertices.at(corner);
      corners.insert(corners.end(), {v.x, v.y, v.z});
    }
    return corners;
  }
  Corners drawn() { return corners_of("a.glb", glb()); }
  std::string refusal() {
    return error_of([&] { drawn(); });
  }
  /// The refusal of the file with one member changed.
  std::string refusal_with(const std::string& path, const json& value) {
    const json before = root;
    set(path, value);
    std::string message = refusal();
    root = before;
    return message;
  }
  SourcePtr open() {
    spec.path = dir.write("a.glb", glb());
    return open_mesh(spec, TerrainSettings(), builtin_materials(), said);
  }

  /// Makes the mesh a square of 8 m at a height of 2, compressed by meshoptimizer.
  void use_meshopt(const std::string& extension, const std::string& index_mode) {
    // The exponential filter keeps a mantissa in the low 24 bits, under a power of two.
    const uint32_t two = 0xFF000004, eight = 0x03000001, minus_eight = 0x00FFFFF8;
    const std::vector<uint32_t> vertices{0,     two, 0,           eight, two, 0,
                                         eight, two, minus_eight, 0,     two, minus_eight};
    const std::vector<uint32_t> indices{0, 1, 2, 0, 2, 3};
    std::vector<unsigned char> out(1000);
    const auto add = [&](size_t length, const json& members) {
      const size_t index = view(packed(out).substr(0, length));
      json& added = root["bufferViews"][index];
      json form = added;
      form.update(members);
      added = {{"buffer", 1}, {"byteLength", 48}, {"extensions", {{extension, form}}}};
      return index;
    };
    meshopt_encodeVertexVersion(0);
    const size_t positions =
        add(meshopt_encodeVertexBuffer(out.data(), out.size(), vertices.data(), 4, 12),
            {{"mode", "ATTRIBUTES"}, {"filter", "EXPONENTIAL"}, {"count", 4}, {"byteStride", 12}});
    const size_t faces =
        add(index_mode == "TRIANGLES"
                ? meshopt_encodeIndexBuffer(out.data(), out.size(), indices.data(), 6)
                : meshopt_encodeIndexSequence(out.data(), out.size(), indices.data(), 6),
            {{"mode", index_mode}, {"count", 6}, {"byteStride", 2}});
    set_primitive("attributes/POSITION", accessor(positions, kFloat, "VEC3", 4));
    set_primitive("indices", accessor(faces, kUnsignedShort, "SCALAR", 6));
    set("/buffers/1/byteLength", 48);
    set("/extensionsRequired/0", extension);
  }

  /// The same square, compressed by Draco.
  void use_draco() {
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(2);
    const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    const float v[4][3] = {{0, 2, 0}, {8, 2, 0}, {8, 2, -8}, {0, 2, -8}};
    builder.SetAttributeValuesForFace(id, draco::FaceIndex(0), v[0], v[1], v[2]);
    builder.SetAttributeValuesForFace(id, draco::FaceIndex(1), v[0], v[2], v[3]);
    draco::Encoder encoder;
    encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 14);
    draco::EncoderBuffer out;
    ASSERT_TRUE(encoder.EncodeMeshToBuffer(*builder.Finalize(), &out).ok());
    set_primitive(
        "extensions/KHR_draco_mesh_compression",
        {{"bufferView", view({out.data(), out.size()})}, {"attributes", {{"POSITION", 0}}}});
    set_primitive("attributes/POSITION", accessor(nullptr, kFloat, "VEC3", 4));
    set_primitive("indices", accessor(nullptr, kUnsignedShort, "SCALAR", 6));
    set("/extensionsRequired/0", "KHR_draco_mesh_compression");
  }

  void expect_square() {
    const SourcePtr source = open();
    EXPECT_EQ(heights_at(source, 7, 1), Heights{2});
    EXPECT_EQ(heights_at(source, 1, 7), Heights{2});
    EXPECT_EQ(heights_at(source, 9, 7), Heights{});
  }

  json root = json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})");
  std::string binary;
  ScratchDir dir;
  SourceSpec spec;
  Transcript said;
};

TEST_F(Gltf, only_the_default_scene_is_drawn) {
  set_text("/nodes/1", R"({"mesh": 0, "translation": [0, 5, 0]})");
  set("/scenes/1/nodes/0", 1);
  EXPECT_EQ(drawn(), kTriangle);
  set("/scene", 1);
  EXPECT_EQ(drawn(), moved({{0, 5, 0}}));
  root.erase("scene");
  root.erase("scenes");
  EXPECT_THAT(refusal(), HasSubstr("scenes: there is none"));
}

TEST_F(Gltf, a_material_says_whether_it_is_double_sided) {
  set_primitive("material", 0);
  for (const bool flag : {false, true}) {
    set("/materials/0/doubleSided", flag);
    EXPECT_EQ(mesh::read_gltf(dir.write("a.glb", glb()), said).parts.at(0).double_sided, flag);
  }
}

TEST_F(Gltf, nested_transforms_agree_with_the_matrices_of_assimp) {
  using Vector = aiVector3t<double>;
  using Matrix = aiMatrix4x4t<double>;
  std::mt19937 random(1);
  const auto any = [&] { return std::uniform_real_distribution(-2.0, 2.0)(random); };
  for (int round = 0; round < 20; ++round) {
    Matrix world;
    for (int node = 0; node < 3; ++node) {
      const Vector t{any(), any(), any()}, s{any(), any(), any()};
      const auto r = aiQuaterniont<double>{any(), any(), any(), any()}.Normalize();
      Matrix move, scale;
      const Matrix own =
          Matrix::Translation(t, move) * Matrix(r.GetMatrix()) * Matrix::Scaling(s, scale);
      world *= own;
      json& to = root["nodes"][node] =
          node < 2 ? json{{"children", {node + 1}}} : json{{"mesh", 0}};
      if (node == 1) {
        for (unsigned i = 0; i < 16; ++i) to["matrix"].push_back(own[i % 4][i / 4]);
      } else {
        to["translation"] = {t.x, t.y, t.z};
        to["rotation"] = {r.x, r.y, r.z, r.w};
        to["scale"] = {s.x, s.y, s.z};
      }
    }
    Corners right;
    const bool mirrored = world.Determinant() < 0;
    for (const int i : {0, mirrored ? 6 : 3, mirrored ? 3 : 6}) {
      const Vector v = world * Vector(kTriangle[i], kTriangle[i + 1], kTriangle[i + 2]);
      right.insert(right.end(), {v.x, v.y, v.z});
    }
    EXPECT_THAT(drawn(), near(right));
  }
}

TEST_F(Gltf, a_node_keeps_map_coordinates_exact) {
  set("/nodes/0/translation", {500000.01, 0, -5400000.01});
  EXPECT_THAT(drawn(), near(moved({{500000.01, 0, -5400000.01}})));
  open();
  EXPECT_EQ(said.warnings, "");
  set("/nodes/0/translation", {-500000, 0, 0});
  set_primitive("attributes/POSITION", floats("VEC3", {5e5, 1, 0, 500004, 1, 0, 5e5, 1, -4}));
  open();
  EXPECT_THAT(said.warnings, HasSubstr("32-bit"));
}

TEST_F(Gltf, the_name_of_a_texture_gives_a_material_and_a_faulty_one_is_passed_over) {
  set_primitive("material", 0);
  set_text("/materials", R"([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])");
  set_text("/textures", R"([{"source": 0}])");
  for (const auto& [images, material] : std::vector<std::pair<const char*, std::string>>{
           {R"([{"uri": "maps/old%20gravel.png"}])", "gravel"},
           {R"([{"name": "Curb_D", "uri": "data:image/png;base64,/Ice"}])", "concrete"},
           {R"([{"uri": 7}])", "none"},
           {R"("none")", "none"}}) {
    set_text("/images", images);
    const uint16_t id = column_at(open(), 1, 1).at(0).material;
    EXPECT_EQ(id == kNoMaterial ? "none" : builtin_materials()[id].name, material) << images;
  }
}

TEST_F(Gltf, strips_and_fans_keep_their_winding_and_lines_are_left_out) {
  set_primitive("attributes/POSITION",
                floats("VEC3", {0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0}));
  const auto order_in = [&](int mode) {
    set_primitive("mode", mode);
    const Corners corners = drawn();
    std::string order;
    for (size_t i = 0; i < corners.size(); i += 3) order += static_cast<char>('0' + corners[i]);
    return order;
  };
  for (const int mode : {0, 1, 2, 3}) EXPECT_EQ(order_in(mode), "");
  EXPECT_EQ(order_in(4), "012");
  EXPECT_EQ(order_in(5), "012213234");
  EXPECT_EQ(order_in(6), "012023034");
  set_indices({0, 1, 2, 255, 4, 3, 2, 1});
  EXPECT_THAT(refusal(), HasSubstr("it uses vertex 255, and has only 5"));
  set("/extensionsUsed/0", "EXT_mesh_primitive_restart");
  EXPECT_EQ(order_in(5), "012432231");
  EXPECT_EQ(order_in(6), "012432421");
}

TEST_F(Gltf, sparse_values_replace_those_of_the_accessor) {
  const json sparse{
      {"count", 2},
      {"indices", {{"bufferView", view("\7\1\2")}, {"byteOffset", 1}, {"componentType", 5121}}},
      {"values", {{"bufferView", view(packed<float>({5, 6, 7, 8, 9, 10}))}}}};
  set("/accessors/0/sparse", sparse);
  EXPECT_EQ(drawn(), (Corners{0, 1, 0, 5, 6, 7, 8, 9, 10}));
  root["accessors"][0].erase("bufferView");
  EXPECT_EQ(drawn(), (Corners{0, 0, 0, 5, 6, 7, 8, 9, 10}));
  EXPECT_THAT(refusal_with("/accessors/0/sparse/indices/byteOffset", 0),
              HasSubstr("7 is not among its 3"));
}

TEST_F(Gltf, morph_targets_take_the_weights_of_the_node_or_else_of_the_mesh) {
  set_primitive("targets/0/POSITION", floats("VEC3", {0, 2, 0, 0, 2, 0, 0, 2, 0}));
  set_primitive("targets/1/NORMAL", 0);
  set_primitive("targets/2/POSITION", floats("VEC3", {8, 0, 0, 8, 0, 0, 8, 0, 0}));
  EXPECT_EQ(drawn(), kTriangle);
  set("/meshes/0/weights", {0.5, 1, 0.25});
  set_text("/nodes/1", R"({"mesh": 0, "weights": [-1, 0, 0]})");
  set("/scenes/0/nodes", {0, 1, 0});
  EXPECT_EQ(drawn(), moved({{2, 1, 0}, {0, -2, 0}, {2, 1, 0}}));
}

TEST_F(Gltf, a_skin_follows_its_joints_and_not_its_node) {
  set_text("/nodes", R"([{"mesh": 0, "skin": 0, "translation": [100, 0, 0]},
    {"translation": [0, 10, 0], "children": [2]}, {"scale": [2, 2, 2]}])");
  set("/skins/0/joints", {1, 2});
  set("/skins/0/inverseBindMatrices",
      floats("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0,  0, 1,  //
                      1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -3, 0, 1}));
  for (const uint8_t joint : {0, 1}) {
    const std::string number = std::to_string(joint);
    set_primitive("attributes/JOINTS_" + number,
                  accessor(view(packed(std::vector(12, joint))), kUnsignedByte, "VEC4", 3));
  }
  set_primitive("attributes/WEIGHTS_0", floats("VEC4", {1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0.5}));
  set_primitive("attributes/WEIGHTS_1", floats("VEC4", {0, 0, 0, 0, 0, 1, 0, 0, 0.5, 0, 0, 0}));
  EXPECT_EQ(drawn(), (Corners{0, 11, 0, 8, 6, 0, 0, 8.5, -6}));
  EXPECT_THAT(refusal_with("/skins/0/joints", json::array({1})), HasSubstr("it uses joint 1"));
}

TEST_F(Gltf, instances_repeat_the_mesh_within_its_node_but_not_the_children) {
  set_text("/nodes", R"([{"mesh": 0, "scale": [1, 2, 1], "children": [1]},
    {"mesh": 0, "translation": [0, 0, -50]}])");
  const std::string at = "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/";
  set(at + "TRANSLATION", floats("VEC3", {0, 2, 0, 20, 1, 0, 40, 0, 0}));
  set(at + "SCALE", floats("VEC3", {1, 1, 1, 2, 1, 1, -1, 1, 1}));
  const auto turns = packed<int16_t>({0, 0, 0, 32767, 0, 23170, 0, 23170, 0, 0, 0, 32767});
  set(at + "ROTATION", accessor(view(turns), kShort, "VEC4", 3, true));
  EXPECT_THAT(drawn(), near({0,  6, 0,   4,  6, 0,   0,  6, -4,  //
                             20, 4, 0,   20, 4, -8,  16, 4, 0,   //
                             40, 2, 0,   40, 2, -4,  36, 2, 0,   //
                             0,  2, -50, 4,  2, -50, 0,  2, -54}));
  EXPECT_EQ(heights_at(open(), 19, 1), Heights{4});
  EXPECT_THAT(refusal_with("/accessors/1/count", 2), HasSubstr("differ in count"));
}

TEST_F(Gltf, instances_beyond_the_limit_are_refused_before_they_are_made) {
  set_indices(std::vector<uint8_t>(30000, 0));
  set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION",
      accessor(nullptr, kFloat, "VEC3", 10001));
  EXPECT_THAT(refusal(), HasSubstr("more triangles than the limit"));
}

TEST_F(Gltf, positions_may_be_integers) {
  const auto with = [&](const std::string& bytes, int component, int stride, bool normalized) {
    set_primitive("attributes/POSITION",
                  accessor(view(bytes, stride), component, "VEC3", 3, normalized));
    return drawn();
  };
  const auto bytes = packed<int8_t>({-128, -127, 0, 9, 127, 0, 0, 9, 0, 0, 127, 9});
  EXPECT_EQ(with(bytes, kByte, 4, false), (Corners{-128, -127, 0, 127, 0, 0, 0, 0, 127}));
  EXPECT_EQ(with(bytes, kByte, 4, true), (Corners{-1, -1, 0, 1, 0, 0, 0, 0, 1}));
  EXPECT_EQ(with(bytes, kUnsignedByte, 4, false), (Corners{128, 129, 0, 127, 0, 0, 0, 0, 127}));
  const auto shorts = packed<uint16_t>({65535, 0, 0, 9, 0, 13107, 0, 9, 0, 0, 0, 9});
  EXPECT_EQ(with(shorts, kUnsignedShort, 8, true), (Corners{1, 0, 0, 0, 0.2, 0, 0, 0, 0}));
  EXPECT_EQ(with(shorts, kShort, 8, false), (Corners{-1, 0, 0, 0, 13107, 0, 0, 0, 0}));
}

TEST_F(Gltf, meshopt_is_decoded_under_both_its_names) {
  use_meshopt("EXT_meshopt_compression", "TRIANGLES");
  expect_square();
  use_meshopt("KHR_meshopt_compression", "INDICES");
  expect_square();
}

TEST_F(Gltf, an_unknown_meshopt_codec_needs_the_uncompressed_copy) {
  use_meshopt("KHR_meshopt_compression", "TRIANGLES");
  binary[36] = '\xAF';
  EXPECT_THAT(refusal(), HasSubstr("version of the codec of KHR_meshopt_compression"));
  dir.write("plain.bin", packed<float>({0, 2, 0, 8, 2, 0, 8, 2, -8, 0, 2, -8}));
  set("/buffers/1/uri", "plain.bin");
  expect_square();
}

TEST_F(Gltf, meshopt_never_sees_what_it_would_assert_against) {
  use_meshopt("EXT_meshopt_compression", "TRIANGLES");
  const std::string vertices = "/bufferViews/1/extensions/EXT_meshopt_compression/";
  const std::string faces = "/bufferViews/2/extensions/EXT_meshopt_compression/";
  const std::vector<std::pair<std::string, json>> faults{{vertices + "byteStride", 6},
                                                         {vertices + "byteStride", 0},
                                                         {vertices + "byteStride", 260},
                                                         {vertices + "filter", "QUATERNION"},
                                                         {vertices + "filter", "OCTAHEDRAL"},
                                                         {vertices + "count", 2'000'000'000},
                                                         {faces + "byteStride", 1},
                                                         {faces + "count", 5},
                                                         {faces + "mode", "QUADS"}};
  for (const auto& [path, value] : faults)
    EXPECT_THAT(refusal_with(path, value), HasSubstr("do not agree")) << path;
}

TEST_F(Gltf, draco_is_decoded) {
  use_draco();
  expect_square();
  EXPECT_THAT(refusal_with("/bufferViews/1/byteLength", 20),
              HasSubstr("KHR_draco_mesh_compression data cannot be decoded"));
}

TEST_F(Gltf, a_hidden_node_hides_all_below_it) {
  set_text("/nodes", R"([{"mesh": 0, "children": [1]},
    {"mesh": 0, "translation": [0, 2, 0], "children": [2]},
    {"mesh": 0, "translation": [0, 2, 0], "extensions": {"KHR_node_visibility": {}}}])");
  set("/nodes/1/extensions/KHR_node_visibility/visible", true);
  EXPECT_EQ(drawn(), moved({{0, 0, 0}, {0, 2, 0}, {0, 4, 0}}));
  set("/nodes/1/extensions/KHR_node_visibility/visible", false);
  EXPECT_EQ(drawn(), kTriangle);
}

TEST_F(Gltf, only_the_finest_level_of_detail_is_drawn) {
  set_text("/nodes", R"([{"mesh": 0, "extensions": {"MSFT_lod": {"ids": [1, 2]}}},
    {"mesh": 0, "translation": [0, 2, 0]}, {"mesh": 0, "translation": [0, 4, 0]}])");
  set("/scenes/0/nodes", {1, 0});
  EXPECT_EQ(drawn(), kTriangle);
}

TEST_F(Gltf, a_material_hides_faces_only_if_nothing_of_it_can_show) {
  set_primitive("material", 0);
  const auto shows = [&](const char* mode, double alpha) {
    set("/materials/0/alphaMode", mode);
    set("/materials/0/pbrMetallicRoughness/baseColorFactor", {1, 1, 1, alpha});
    return !drawn().empty();
  };
  EXPECT_TRUE(shows("OPAQUE", 0));
  EXPECT_TRUE(shows("BLEND", 0.1));
  EXPECT_TRUE(shows("MASK", 0.5));
  EXPECT_FALSE(shows("BLEND", 0));
  EXPECT_FALSE(shows("MASK", 0.4));
  set_text("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 0}})");
  set("/materials/0/name", "Trigger");
  open();
  EXPECT_THAT(said.warnings, HasSubstr("'Trigger', which is wholly transparent"));
}

TEST_F(Gltf, what_cannot_be_applied_is_refused_by_name) {
  set("/extensionsUsed/0", "ACME_displacement");
  set("/extensionsRequired", {"KHR_texture_basisu", "KHR_materials_unlit"});
  set("/extensions/CESIUM_RTC/center", {0.0, 0.0, 0.0});
  EXPECT_EQ(drawn(), kTriangle);
  EXPECT_THAT(refusal_with("/extensionsRequired/2", "ACME_displacement"),
              HasSubstr("'ACME_displacement' is not read"));
  EXPECT_THAT(refusal_with("/extensions/CESIUM_RTC/center/2", 6356752),
              AllOf(HasSubstr("CESIUM_RTC"), HasSubstr("place")));
  EXPECT_THAT(refusal_with("/asset/version", "3.0"), HasSubstr("glTF '3.0' is not read"));
  EXPECT_THAT(refusal_with("/asset/minVersion", "2.1"), HasSubstr("glTF '2.1' is not read"));
}

TEST_F(Gltf, a_member_that_is_wrong_is_refused_with_its_place) {
  const std::vector<std::tuple<std::string, json, std::string>> faults{
      {"/nodes/0/translation", {1, 2}, "nodes[0].translation: it is not a list of 3 numbers"},
      {"/nodes/0/scale", {1, "2", 3}, "nodes[0].scale: it is not a list of 3 numbers"},
      {"/nodes/0/rotation", {0, 1, 0, 1}, "nodes[0]: its rotation has length 1.41"},
      {"/nodes/0/matrix", {1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, "column after column"},
      {"/nodes/0/mesh", 1, "nodes[0].mesh: 1 is not among the file's 1 meshes"},
      {"/nodes/0/mesh", "0", "nodes[0].mesh: it is not a whole number"},
      {"/nodes/0/children/0", 0, "nodes[0]: nodes form a loop"},
      {"/meshes/0/primitives/1/mode", 4, "meshes[0].primitives[1]: it has no attributes"},
      {"/meshes/0/primitives/0/mode", 7, "meshes[0].primitives[0]: mode 7"},
      {"/accessors/0/count", 4, "accessors[0]: its 4 elements do not fit"},
      {"/accessors/0/type", "VEC2", "accessors[0]: its use needs a type of 3 components"},
      {"/accessors/0/bufferView", nullptr, "accessors[0], its POSITION, has no data"},
      {"/bufferViews/0/byteOffset", 4, "bufferViews[0]: it ends at byte 40"},
      {"/buffers/0/uri", "gone.bin", "gone.bin: cannot read it"}};
  for (const auto& [path, value, message] : faults)
    EXPECT_THAT(refusal_with(path, value), HasSubstr(message));
}

TEST_F(Gltf, the_habits_of_exporters_do_no_harm) {
  dir.write("a b+c.bin", binary + "padding");
  set("/buffers/0/uri", ".\\a%20b+c.bin");
  set_text("/buffers/1", R"({"uri": "animation.bin", "byteLength": 4})");
  set_text("/images/0", R"({"uri": "gone.png"})");
  set_text("/nodes/0", R"({"mesh": 0.0, "skin": -1, "matrix": [], "rotation": [0, 0, 0, 0]})");
  std::string text = root.dump();
  const std::string deep = std::string(100000, '[') + std::string(100000, ']');
  text.insert(1,
              "\"name\": \"Stra\xDF"
              "e\", \"extras\": " +
                  deep + ",");
  EXPECT_EQ(corners_of("a.gltf", "\xEF\xBB\xBF" + text), kTriangle);

  // The bytes 0 to 8.
  set("/buffers/0/uri", "data:application/x-buffer;base64,AAECAwQFBgcI");
  set("/bufferViews/0/byteLength", 9);
  set("/accessors/0/componentType", kByte);
  EXPECT_EQ(corners_of("a.gltf", root.dump()), (Corners{0, 1, 2, 3, 4, 5, 6, 7, 8}));
}

TEST_F(Gltf, version_1_is_read) {
  root = json::parse(R"({"asset": {"version": "1.0"}, "scene": "b",
    "scenes": {"a": {"nodes": []}, "b": {"nodes": ["top"]}},
    "nodes": {"top": {"meshes": ["m"], "children": ["deck"]},
              "deck": {"meshes": ["m"], "translation": [0, 3, 0]}},
    "meshes": {"m": {"primitives": [{"attributes": {"POSITION": "p"}}]}},
    "accessors": {"p": {"bufferView": "v", "byteOffset": 4, "byteStride": 16,
                        "componentType": 5126, "count": 3, "type": "VEC3"}},
    "bufferViews": {"v": {"buffer": "a", "byteOffset": 0, "byteLength": 48}},
    "buffers": {"a": {"uri": "a.bin"}, "binary_glTF": {"uri": "data:,"}}})");
  binary = packed<float>({9, 0, 1, 0, 9, 4, 1, 0, 9, 0, 1, -4});
  const std::filesystem::path buffer = dir.write("a.bin", binary);
  EXPECT_EQ(corners_of("a.gltf", root.dump()), moved({{0, 0, 0}, {0, 3, 0}}));

  std::filesystem::remove(buffer);
  set("/bufferViews/v/buffer", "binary_glTF");
  std::string text = root.dump();
  text.append(-text.size() % 4, ' ');
  const uint32_t size = text.size();
  EXPECT_EQ(corners_of("a.glb", "glTF" + packed<uint32_t>({1, size + 68, size, 0}) + text + binary),
            moved({{0, 0, 0}, {0, 3, 0}}));
}

TEST_F(Gltf, every_truncation_is_refused) {
  const std::string whole = glb();
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(error_of([&] { corners_of("cut.glb", whole.substr(0, size)); }),
                HasSubstr("cut.glb: "))
        << size;
  }
}

TEST_F(Gltf, no_damaged_byte_of_compressed_data_ends_the_process) {
  for (const bool is_draco : {false, true}) {
    const size_t start = binary.size();
    is_draco ? use_draco() : use_meshopt("EXT_meshopt_compression", "TRIANGLES");
    int refused = 0;
    for (size_t i = start; i < binary.size(); ++i) {
      for (const int bits : {0x01, 0x10, 0xFF}) {
        binary[i] ^= bits;
        refused += refusal() != "no error";
        binary[i] ^= bits;
      }
    }
    EXPECT_GT(refused, 0);
    expect_square();
  }
}

}  // namespace
}  // namespace underfoot::testing::gltf_test
