// FBX, COLLADA, STL and PLY files compile to what a viewer draws. The heights are worked by hand.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include "compiler/readers/materials.hpp"
#include "compiler/readers/mesh/mesh_source.hpp"
#include "compiler/readers/mesh/model.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing::scene_formats_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Heights = std::vector<double>;

class SceneFormats : public ::testing::Test {
 protected:
  SourcePtr open(const std::string& name, const std::string& bytes) {
    spec.path = dir.write(name, bytes);
    return open_mesh(spec, TerrainSettings(), builtin_materials(), said);
  }
  std::string refusal(const std::string& name, const std::string& bytes) {
    return error_of([&] { open(name, bytes); });
  }
  mesh::Model read(const std::string& name, const std::string& bytes) {
    const auto path = dir.write(name, bytes);
    if (name.ends_with(".fbx")) return mesh::read_fbx(path, said);
    if (name.ends_with(".dae")) return mesh::read_collada(path, said);
    return name.ends_with(".stl") ? mesh::read_stl(path, said) : mesh::read_ply(path, said);
  }
  /// Where the file puts its first vertex, to a micrometre.
  Heights first_vertex(const std::string& name, const std::string& bytes) {
    const Vec3 v = read(name, bytes).vertices.at(0);
    return {std::round(v.x * 1e6) / 1e6, std::round(v.y * 1e6) / 1e6, std::round(v.z * 1e6) / 1e6};
  }
  /// The area in plan of what looks up, less that of what looks down.
  double area_facing_up(const std::string& name, const std::string& bytes) {
    const mesh::Model model = read(name, bytes);
    double area = 0;
    for (const mesh::Triangle& t :
         triangulate(model, std::vector(model.parts.size(), true), name)) {
      const auto corner = [&](int i) { return model.vertices[t.corners[i]]; };
      area += cross(corner(1) - corner(0), corner(2) - corner(0)).z / 2;
    }
    return area;
  }
  static std::string material_at(const SourcePtr& source, double x, double y) {
    return builtin_materials().at(column_at(source, x, y).at(0).material).name;
  }

  ScratchDir dir;
  SourceSpec spec;
  Transcript said;
};

template <class Value>
std::string raw(std::initializer_list<Value> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(Value)};
}

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

/// Each is an FBX property's name and its value.
using Properties = std::vector<std::pair<std::string, std::string>>;

std::string properties(const Properties& all) {
  std::string text = "Properties70: {\n";
  for (const auto& [name, value] : all)
    text += fmt::format("P: \"{}\", \"\", \"\", \"A\",{}\n", name, value);
  return text + "}\n";
}

std::string array(const std::string& name, const std::string& numbers) {
  return fmt::format("{}: *{} {{\n a: {}\n}}\n", name,
                     1 + std::count(numbers.begin(), numbers.end(), ','), numbers);
}

/// A text FBX file, by default in metres with z up.
struct Fbx {
  Properties settings{{"UpAxis", "2"}, {"UnitScaleFactor", "100"}};
  std::string definitions{}, objects{}, connections{};

  Fbx& join(int child, int parent) {
    connections += fmt::format("C: \"OO\",{},{}\n", child, parent);
    return *this;
  }
  /// It is called N and its id.
  Fbx& add(const std::string& type, const std::string& kind, int id, int parent,
           const std::string& body) {
    objects += fmt::format("{0}: {1}, \"{0}::N{1}\", \"{2}\" {{\n{3}}}\n", type, id, kind, body);
    return join(id, parent);
  }
  Fbx& node(int id, int parent, const Properties& own = {}) {
    return add("Model", "Null", id, parent, properties(own));
  }
  /// A node with a geometry of four corners, whose id is 100 more.
  Fbx& quad(int id, int parent, const std::string& corners, const Properties& own = {},
            const std::string& more = "") {
    node(id, parent, own);
    return add("Geometry", "Mesh", id + 100, id,
               array("Vertices", corners) + array("PolygonVertexIndex", "0,1,2,-4") + more);
  }
  /// A level square from the origin, 20 m wide.
  Fbx& floor(int id, int parent, double z, const Properties& own = {},
             const std::string& more = "") {
    return quad(id, parent, fmt::format("0,0,{0},20,0,{0},20,20,{0},0,20,{0}", z), own, more);
  }
  std::string text() const {
    return fmt::format(
        "; FBX 7.4.0\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nGlobalSettings: {{\n{}}}\n"
        "Definitions: {{\n{}}}\nObjects: {{\n{}}}\nConnections: {{\n{}}}\n",
        properties(settings), definitions, objects, connections);
  }
};

constexpr const char* kFrom123 = "1,2,3,9,2,3,9,9,3,1,9,3";

TEST_F(SceneFormats, the_name_of_a_texture_gives_a_material) {
  Fbx fbx;
  fbx.floor(1, 0, 0).add("Material", "", 2, 1, "");
  fbx.objects += "Texture: 3, \"Texture::a\", \"\" {\nRelativeFilename: \"maps\\gravel.png\"\n}\n";
  fbx.connections += "C: \"OP\",3,2, \"DiffuseColor\"\n";
  EXPECT_EQ(material_at(open("a.fbx", fbx.text()), 5, 2), "gravel");
  const SourcePtr collada = open("a.dae", R"(<COLLADA><asset><up_axis>Z_UP</up_axis></asset>
    <library_images><image id="i"><init_from>maps/sand.png</init_from></image></library_images>
    <library_effects><effect id="e"><profile_COMMON>
      <newparam sid="a"><surface><init_from>i</init_from></surface></newparam>
      <newparam sid="b"><sampler2D><source>a</source></sampler2D></newparam>
      <technique><phong><diffuse><texture texture="b"/></diffuse></phong></technique>
    </profile_COMMON></effect></library_effects>
    <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
    <library_geometries><geometry id="g"><mesh>
      <source id="p"><float_array id="f" count="9">0 0 0 9 0 0 9 9 0</float_array>
        <technique_common><accessor source="#f" count="3" stride="3"/></technique_common></source>
      <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
      <triangles material="m" count="1"><input semantic="VERTEX" source="#v" offset="0"/>
        <p>0 1 2</p></triangles></mesh></geometry></library_geometries>
    <library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node>
    </visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene>
    </COLLADA>)");
  EXPECT_EQ(material_at(collada, 5, 2), "sand");
}

TEST_F(SceneFormats, fbx_gives_one_terrain_in_each_of_the_48_systems_of_axes) {
  std::array<int, 3> axes{0, 1, 2};  // Of right, up and front.
  do {
    for (int signs = 0; signs < 8; ++signs) {
      Fbx fbx{.settings = {{"UnitScaleFactor", "50"}}};
      const auto sign = [&](int i) { return (signs >> i & 1) != 0 ? -1 : 1; };
      for (int i = 0; i < 3; ++i) {
        const std::string name = std::array{"CoordAxis", "UpAxis", "FrontAxis"}[i];
        fbx.settings.emplace_back(name, std::to_string(axes[i]));
        fbx.settings.emplace_back(name + "Sign", std::to_string(sign(i)));
      }
      std::vector<double> numbers;
      for (const Vec3& v : {Vec3{0, 0, 0}, Vec3{30, 0, 3}, Vec3{30, 10, 4}, Vec3{0, 10, 1}}) {
        std::array<double, 3> stored{};
        for (int i = 0; i < 3; ++i) stored[axes[i]] = 2 * sign(i) * std::array{v.x, v.z, -v.y}[i];
        numbers.insert(numbers.end(), stored.begin(), stored.end());
      }
      fbx.quad(1, 0, fmt::format("{}", fmt::join(numbers, ",")));
      ASSERT_EQ(heights_at(open("a.fbx", fbx.text()), 25, 2), Heights{2.7}) << fbx.text();
    }
  } while (std::next_permutation(axes.begin(), axes.end()));
  const Fbx twice{.settings = {{"UpAxis", "2"}, {"FrontAxis", "2"}, {"CoordAxis", "0"}}};
  EXPECT_THAT(refusal("a.fbx", twice.text()), HasSubstr("FrontAxis"));
}

TEST_F(SceneFormats, fbx_applies_each_property_that_moves_a_node) {
  const auto moved = [&](const Properties& own) {
    return first_vertex("a.fbx", Fbx().quad(1, 0, kFrom123, own).text());
  };
  const Properties::value_type z90{"Lcl Rotation", "0,0,90"}, twice{"Lcl Scaling", "2,2,2"};
  EXPECT_EQ(moved({z90, twice, {"Lcl Translation", "10,0,0"}}), (Heights{6, 2, 6}));
  EXPECT_EQ(moved({z90, {"RotationPivot", "1,0,0"}}), (Heights{-1, 0, 3}));
  EXPECT_EQ(moved({z90, {"RotationOffset", "1,0,0"}}), (Heights{-1, 1, 3}));
  EXPECT_EQ(moved({z90, {"ScalingOffset", "1,0,0"}}), (Heights{-2, 2, 3}));
  EXPECT_EQ(moved({twice, {"ScalingPivot", "1,1,1"}}), (Heights{1, 3, 5}));
  EXPECT_EQ(moved({z90, {"PreRotation", "90,0,0"}}), (Heights{-2, -3, 1}));
  EXPECT_EQ(moved({z90, {"PostRotation", "90,0,0"}}), (Heights{-3, 1, -2}));
  EXPECT_EQ(moved({z90, {"PreRotation", "90,0,0"}, {"RotationActive", "0"}}), (Heights{-2, 1, 3}));
  EXPECT_EQ(moved({z90,
                   {"GeometricTranslation", "1,0,0"},
                   {"GeometricScaling", "1,1,2"},
                   {"GeometricRotation", "90,0,0"}}),
            (Heights{6, 2, 2}));
  const std::vector<Heights> by_order{{3, 2, -1}, {2, 1, -3}, {-2, 1, 3},
                                      {-1, 3, 2}, {1, -3, 2}, {3, -2, 1}};
  for (size_t order = 0; order < by_order.size(); ++order) {
    EXPECT_EQ(moved({{"Lcl Rotation", "90,90,90"}, {"RotationOrder", std::to_string(order)}}),
              by_order[order])
        << order;
  }
  const Fbx child = Fbx().node(1, 0, {{"GeometricTranslation", "5,5,5"}}).quad(2, 1, kFrom123);
  EXPECT_EQ(first_vertex("a.fbx", child.text()), (Heights{1, 2, 3}));
  EXPECT_EQ(area_facing_up("a.fbx", Fbx().floor(1, 0, 0, {{"Lcl Scaling", "-1,1,1"}}).text()), 400);
}

TEST_F(SceneFormats, fbx_inherits_scale_as_the_node_or_its_template_says) {
  const auto under_scale = [&](Properties own, const std::string& definitions = "") {
    own.insert(own.end(), {{"Lcl Rotation", "0,0,90"}, {"Lcl Translation", "1,1,1"}});
    Fbx fbx{.definitions = definitions};
    return first_vertex(
        "a.fbx", fbx.node(1, 0, {{"Lcl Scaling", "2,3,4"}}).quad(2, 1, kFrom123, own).text());
  };
  EXPECT_EQ(under_scale({{"InheritType", "0"}}), (Heights{-4, 5, 16}));
  EXPECT_EQ(under_scale({{"InheritType", "1"}}), (Heights{-2, 6, 16}));
  EXPECT_EQ(under_scale({{"InheritType", "2"}}), (Heights{0, 4, 7}));
  EXPECT_EQ(under_scale({}, "ObjectType: \"Model\" { PropertyTemplate: \"FbxNode\" {" +
                                properties({{"InheritType", "2"}}) + "}}\n"),
            (Heights{0, 4, 7}));
  // Only the parent's own scale is left out, not the grandparent's.
  Fbx deep;
  deep.node(1, 0, {{"Lcl Scaling", "2,2,2"}}).node(2, 1, {{"Lcl Scaling", "5,5,5"}});
  EXPECT_EQ(first_vertex("a.fbx", deep.quad(3, 2, kFrom123, {{"InheritType", "2"}}).text()),
            (Heights{2, 4, 6}));
}

TEST_F(SceneFormats, fbx_leaves_out_what_is_hidden) {
  Fbx fbx;
  fbx.floor(1, 0, 2, {{"Visibility", "0"}}).floor(2, 1, 4);
  EXPECT_THAT(refusal("a.fbx", fbx.text()), HasSubstr("hidden"));
  fbx.floor(3, 1, 6, {{"Visibility Inheritance", "0"}});
  fbx.floor(4, 0, 8, {{"Show", "0"}}).floor(5, 4, 10).floor(6, 0, 12);
  fbx.add("CollectionExclusive", "DisplayLayer", 7, -1, properties({{"Show", "0"}})).join(6, 7);
  EXPECT_EQ(heights_at(open("a.fbx", fbx.text()), 5, 9), (Heights{6, 10}));
}

TEST_F(SceneFormats, fbx_takes_the_finest_level_of_an_lod_group) {
  const auto heights = [&](const Properties& group) {
    Fbx fbx;
    fbx.node(1, 0).add("NodeAttribute", "LodGroup", 2, 1, properties(group));
    fbx.floor(9, 1, -3, {{"Visibility", "0"}}).floor(4, 1, 0).floor(5, 1, 3);
    return heights_at(open("a.fbx", fbx.text()), 5, 9);
  };
  EXPECT_EQ(heights({}), Heights{-3});
  EXPECT_EQ(heights({{"DisplayLevels|Level0", "2"}}), Heights{0});
}

TEST_F(SceneFormats, fbx_applies_blend_shapes_at_their_stored_weights) {
  const auto height = [&](const std::string& percent) {
    Fbx fbx;
    fbx.quad(1, 0, kFrom123).add("Deformer", "BlendShape", 2, 101, "");
    fbx.add("Deformer", "BlendShapeChannel", 3, 2,
            "DeformPercent: " + percent + "\n" + array("FullWeights", "50,100"));
    fbx.add("Geometry", "Shape", 4, 3, array("Indexes", "0") + array("Vertices", "0,0,2"));
    fbx.add("Geometry", "Shape", 5, 3, array("Indexes", "0") + array("Vertices", "0,0,10"));
    return first_vertex("a.fbx", fbx.text())[2];
  };
  EXPECT_EQ((Heights{height("0"), height("25"), height("75"), height("100"), height("-50")}),
            (Heights{3, 4, 9, 13, 1}));
  const std::string inside = properties({{"Bump", "50"}}) + "Shape: \"Bump\" {" +
                             array("Indexes", "0") + array("Vertices", "0,0,2") + "}";
  EXPECT_EQ(first_vertex("a.fbx", Fbx().quad(1, 0, kFrom123, {}, inside).text())[2], 4);
}

TEST_F(SceneFormats, fbx_skins_follow_their_bones) {
  const auto skinned = [&](const std::string& method) {
    Fbx fbx;
    fbx.quad(1, 0, kFrom123).add("Deformer", "Skin", 2, 101, "SkinningType: \"" + method + "\"\n");
    // Both bones were bound at a height of 1. One is still there, and one has risen by 8.
    for (const int bone : {3, 4}) {
      fbx.node(bone, 0, {{"Lcl Translation", bone == 3 ? "0,0,1" : "0,0,9"}});
      fbx.add("Deformer", "Cluster", bone + 10, 2,
              array("Indexes", "0") + array("Weights", bone == 3 ? "0.75" : "0.25") +
                  array("Transform", "1,0,0,0,0,1,0,0,0,0,1,0,0,0,-1,1"));
      fbx.join(bone, bone + 10);
    }
    return fbx.text();
  };
  EXPECT_EQ(first_vertex("a.fbx", skinned("Linear")), (Heights{1, 2, 5}));
  EXPECT_THAT(refusal("a.fbx", skinned("DualQuaternion")), HasSubstr("dual-quaternion"));
}

TEST_F(SceneFormats, fbx_refuses_by_name_what_it_cannot_draw_unless_that_is_excluded) {
  const std::vector<std::pair<Fbx, std::string>> cases{
      {Fbx().node(1, 0).add("Geometry", "NurbsSurface", 2, 1, ""), "NURBS"},
      {Fbx().node(1, 0).add("Geometry", "Patch", 2, 1, ""), "Patch"},
      {Fbx().floor(1, 0, 5, {}, "Smoothness: 3\n"), "subdivision"},
      {Fbx().floor(1, 0, 5, {}, "LayerElementHole: 0 {" + array("Hole", "1") + "}"), "hole"},
      {Fbx().floor(1, 0, 5).add("Deformer", "VertexCacheDeformer", 2, 101, ""), "VertexCache"},
      {Fbx().floor(1, 0, 5, {{"InheritType", "3"}}), "InheritType"},
      {Fbx().floor(
           1, 0, 5,
           {{"TranslationActive", "1"}, {"TranslationMaxZ", "1"}, {"Lcl Translation", "0,0,2"}}),
       "TranslationMaxZ"}};
  for (auto [fbx, name] : cases) {
    fbx.floor(9, 0, 1);
    spec.exclude = {};
    EXPECT_THAT(refusal("a.fbx", fbx.text()),
                AllOf(HasSubstr(name), HasSubstr("'N1'"), HasSubstr("exclude")));
    spec.exclude = {"N1"};
    EXPECT_EQ(heights_at(open("a.fbx", fbx.text()), 5, 9), Heights{1});
  }
  EXPECT_THAT(refusal("a.fbx", replaced(Fbx().text(), "7400", "6100")), HasSubstr("FBX 6.1"));
  EXPECT_THAT(refusal("a.fbx", Fbx().node(1, 0).node(2, 1).join(1, 2).text()), HasSubstr("nest"));
}

TEST_F(SceneFormats, a_transform_that_is_not_read_stops_only_the_meshes_under_it) {
  Fbx fbx;
  fbx.floor(1, 0, 1).node(2, 0, {{"InheritType", "3"}});
  EXPECT_EQ(heights_at(open("a.fbx", fbx.text()), 5, 9), Heights{1});
  spec.include = {"N1", "N3"};
  EXPECT_THAT(refusal("a.fbx", fbx.floor(3, 2, 5).text()), HasSubstr("InheritType"));
}

struct BinaryRecord {
  std::string name;
  std::vector<std::string> values;
  std::vector<BinaryRecord> children = {};
};

void append(std::string& file, const BinaryRecord& record, size_t width) {
  const size_t start = file.size();
  const std::string values = fmt::format("{}", fmt::join(record.values, ""));
  for (const uint64_t size : {size_t{0}, record.values.size(), values.size()})
    file += raw({size}).substr(0, width);
  file += static_cast<char>(record.name.size()) + record.name + values;
  for (const BinaryRecord& child : record.children) append(file, child, width);
  if (!record.children.empty()) file.append(3 * width + 1, '\0');
  file.replace(start, width, raw<uint64_t>({file.size()}).substr(0, width));
}

/// Gravel and grass on the plane z = x / 10, at a UTM northing, with compressed vertices.
std::string binary_fbx(int version) {
  using namespace std::string_literals;
  const auto text = [](const std::string& s) { return "S" + raw({uint32_t(s.size())}) + s; };
  const auto id = [](int64_t n) { return "L" + raw({n + (int64_t{1} << 60)}); };
  const auto integers = [](std::initializer_list<int> all) {
    return "i" + raw<int>({int(all.size()), 0, int(4 * all.size())}) + raw(all);
  };
  const auto setting = [&](const std::string& name, const std::string& value) {
    return BinaryRecord{"P", {text(name), text(""), text(""), text(""), value}};
  };
  const double y = 5400000.125;
  const std::string plain = raw<double>({0, y, 0, 20, y, 2, 20, y + 20, 2, 0, y + 20, 0});
  std::string packed(compressBound(plain.size()), '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(plain.data()), plain.size());
  const std::vector<BinaryRecord> geometry{
      {"Vertices", {"d" + raw<int>({12, 1, int(size)}) + packed.substr(0, size)}},
      {"PolygonVertexIndex", {integers({0, 1, -3, 0, 2, -4})}},
      {"LayerElementMaterial",
       {},
       {{"MappingInformationType", {text("ByPolygon")}}, {"Materials", {integers({1, 0})}}}}};
  const std::vector<BinaryRecord> records{
      {"FBXHeaderExtension", {}, {{"FBXVersion", {"I" + raw({version})}}}},
      {"GlobalSettings",
       {},
       {{"Properties70",
         {},
         {setting("UpAxis", "I" + raw({2})), setting("UnitScaleFactor", "D" + raw({100.0}))}}}},
      {"Objects",
       {},
       {{"Model", {id(1), text("Yard\0\1Model"s), text("Mesh")}},
        {"Geometry", {id(2), text(""), text("Mesh")}, geometry},
        {"Material", {id(3), text("Grass\0\1Material"s), text("")}},
        {"Material", {id(4), text("Gravel\0\1Material"s), text("")}}}},
      {"Connections",
       {},
       {{"C", {text("OO"), id(1), "L" + raw<int64_t>({0})}},
        {"C", {text("OO"), id(2), id(1)}},
        {"C", {text("OO"), id(3), id(1)}},
        {"C", {text("OO"), id(4), id(1)}}}}};
  std::string file = "Kaydara FBX Binary  \0\x1a\0"s + raw({version});
  const size_t width = version >= 7500 ? 8 : 4;
  for (const BinaryRecord& record : records) append(file, record, width);
  return file.append(3 * width + 1, '\0');
}

TEST_F(SceneFormats, binary_fbx_keeps_its_doubles_names_and_materials) {
  spec.include = {"Yard"};
  for (const int version : {7400, 7700}) {
    const SourcePtr source = open("a.fbx", binary_fbx(version));
    EXPECT_EQ(source->bounds().ymin, 5400000.125);
    EXPECT_EQ(heights_at(source, 15, 5400005), Heights{1.5});
    EXPECT_EQ(material_at(source, 15, 5400005), "gravel");
    EXPECT_EQ(material_at(source, 5, 5400015), "grass");
  }
  EXPECT_EQ(said.warnings, "");
}

std::string source(const std::string& id, const std::string& numbers, int width) {
  const auto count = 1 + std::count(numbers.begin(), numbers.end(), ' ');
  return fmt::format(R"(<source id="{0}"><float_array id="{0}a">{1}</float_array><technique_common>
<accessor source="#{0}a" count="{2}" stride="{3}"/></technique_common></source>)",
                     id, numbers, count / width, width);
}

std::string geometry(const std::string& id, const std::string& points, const std::string& tag,
                     const std::string& faces) {
  return fmt::format(R"(<geometry id="{0}"><mesh>{1}
<vertices id="{0}v"><input semantic="POSITION" source="#{0}p"/></vertices>
<{2} material="top"><input semantic="VERTEX" source="#{0}v" offset="0"/>{3}</{2}></mesh></geometry>)",
                     id, source(id + "p", points, 3), tag, faces);
}

constexpr const char* kInstance = R"(<instance_geometry url="#g"/>)";

/// A COLLADA file with one node. By default it has a square on z = 2 + x / 10 + y / 20.
struct Dae {
  std::string points = "0 0 2 20 0 4 20 20 5 0 20 3";
  std::string tag = "polygons", faces = "<p>0 1 2 3</p>";
  std::string node = kInstance, libraries{};

  std::string text() const {
    return fmt::format(R"(<?xml version="1.0"?>
<COLLADA version="1.4.1"><asset><unit meter="1"/><up_axis>Z_UP</up_axis></asset>
<library_geometries>{}</library_geometries>{}<library_visual_scenes><visual_scene id="s">
<node name="Yard">{}</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>)",
                       geometry("g", points, tag, faces), libraries, node);
  }
};

TEST_F(SceneFormats, collada_is_read_in_the_spellings_that_exporters_use) {
  const std::string plain = Dae().text();
  const Dae textured{.libraries = R"(<library_images><image id="i"><init_from/></image>
</library_images><library_effects><effect id="e"><profile_COMMON><technique><phong><diffuse>
<texture texture="i"/></diffuse></phong></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>)"};
  for (const std::string& file :
       {textured.text(), replaced(plain, "Z_UP", "\n  Z_UP\n"), replaced(plain, "\"1\"", "\"1,0\""),
        replaced(plain, "20 0 4", "20 <!-- east --> 0 4"),
        replaced(replaced(plain, "id=\"g\"", "id=\"g 1\""), "\"#g\"", "\"#g%201\""),
        "\xFF\xFE" + utf16(std::u16string(plain.begin(), plain.end()), false)}) {
    EXPECT_EQ(heights_at(open("a.dae", file), 10, 10), Heights{3.5}) << file;
  }
  EXPECT_THAT(refusal("a.dae", replaced(plain, "Z_UP", "UP")), HasSubstr("line 2: <up_axis>"));
}

TEST_F(SceneFormats, collada_reads_each_kind_of_face) {
  for (const auto& [tag, faces] : Properties{
           {"triangles", "<p>0 1 2 0 2 3</p>"},
           {"triangles", R"(<input semantic="NORMAL" offset="1"/><p>0 9 1 9 2 9 0 9 2 9 3 9</p>)"},
           {"polylist", "<vcount>4</vcount><p>0 1 2 3</p>"},
           {"tristrips", "<p>0 1 3 2</p>"},
           {"trifans", "<p>0 1 2 3</p>"}}) {
    const std::string file = Dae{.tag = tag, .faces = faces}.text();
    EXPECT_EQ(area_facing_up("a.dae", file), 400) << tag;
    EXPECT_EQ(heights_at(open("a.dae", file), 4, 15), Heights{3.15}) << tag;
  }
}

TEST_F(SceneFormats, collada_polygons_keep_their_holes) {
  // Holes in rows and columns put many corners in line, which is the hard case.
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    Dae dae{.points = "0 0 2 18 0 2 18 18 2 0 18 2", .faces = "<ph><p>0 1 2 3</p>"};
    std::vector<Box> holes;
    for (int cell = 0; cell < 16; ++cell) {
      if (random() % 3 == 0) continue;
      const int x = 1 + cell % 4 * 4, y = 1 + cell / 4 * 4, n = 4 + 4 * int(holes.size());
      const Box b{double(x), double(y), x + 1.0 + random() % 3, y + 1.0 + random() % 3};
      dae.points += fmt::format(" {0} {1} 2 {2} {1} 2 {2} {3} 2 {0} {3} 2", x, y, b.xmax, b.ymax);
      const int second = random() % 2 == 0 ? 1 : 3;
      dae.faces += fmt::format("<h>{} {} {} {}</h>", n, n + second, n + 2, n + 4 - second);
      holes.push_back(b);
    }
    dae.faces += "</ph>";
    const SourcePtr ground = open("a.dae", dae.text());
    for (int row = 0; row < 18; ++row) {
      for (int column = 0; column < 18; ++column) {
        const Point p{column + 0.4, row + 0.7};
        const bool in_hole =
            std::any_of(holes.begin(), holes.end(), [&](const Box& b) { return b.contains(p); });
        ASSERT_EQ(heights_at(ground, p.x, p.y), in_hole ? Heights{} : Heights{2}) << round;
      }
    }
  }
  const Dae crossing{.points = "0 0 2 9 0 2 9 9 2 0 9 2 5 5 2 12 5 2 5 7 2",
                     .faces = "<ph><p>0 1 2 3</p><h>4 5 6</h></ph>"};
  EXPECT_THAT(refusal("a.dae", crossing.text()), HasSubstr("triangulate"));
}

TEST_F(SceneFormats, collada_applies_transforms_in_their_order) {
  const auto moved = [&](const std::string& steps) {
    return first_vertex("a.dae",
                        Dae{.points = "1 2 3 9 2 3 9 9 3 1 9 3", .node = steps + kInstance}.text());
  };
  EXPECT_EQ(moved("<translate>10 0 0</translate><rotate>0 0 2 90</rotate><scale>2 1 1</scale>"),
            (Heights{8, 2, 3}));
  EXPECT_EQ(moved("<matrix>0 -1 0 5 1 0 0 6 0 0 1 7 0 0 0 1</matrix>"), (Heights{3, 7, 10}));
  EXPECT_EQ(moved("<lookat>5 0 0 5 1 0 0 0 1</lookat>"), (Heights{6, -3, 2}));
  EXPECT_EQ(
      area_facing_up("a.dae", Dae{.node = std::string("<scale>1 -1 1</scale>") + kInstance}.text()),
      400);
}

TEST_F(SceneFormats, collada_repeats_library_nodes_and_leaves_out_hidden_ones) {
  const Dae dae{.node = R"(<instance_node url="#n"/>
<node><translate>0 0 5</translate><instance_node url="#n"/></node>
<node><translate>0 0 9</translate><instance_node url="#n"/>
<extra><technique profile="FCOLLADA"><visibility>0</visibility></technique></extra></node>)",
                .libraries = R"(<library_nodes><node id="n"><instance_geometry url="#g">
<bind_material><technique_common><instance_material symbol="top" target="#m"/></technique_common>
</bind_material></instance_geometry></node></library_nodes>
<library_materials><material id="m" name="Gravel"/></library_materials>)"};
  const SourcePtr ground = open("a.dae", dae.text());
  EXPECT_EQ(heights_at(ground, 4, 15), (Heights{3.15, 8.15}));
  EXPECT_EQ(material_at(ground, 4, 15), "gravel");
}

/// The first vertex is morphed up by a quarter of 4, and half held by a joint that has risen by 6.
std::string controlled_dae() {
  return Dae{
      .node =
          R"(<instance_controller url="#skin"/><node sid="j"><translate>0 0 7</translate></node>)",
      .libraries = fmt::format(R"(<library_geometries>{}</library_geometries>
<library_controllers><controller id="morph"><morph source="#g">
<source id="t"><IDREF_array>high</IDREF_array></source>{}<targets>
<input semantic="MORPH_TARGET" source="#t"/><input semantic="MORPH_WEIGHT" source="#mw"/></targets>
</morph></controller><controller id="skin"><skin source="#morph">
<bind_shape_matrix>1 0 0 1 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>
<source id="js"><Name_array>j</Name_array></source>{}{}<joints><input semantic="JOINT" source="#js"/>
<input semantic="INV_BIND_MATRIX" source="#ib"/></joints><vertex_weights>
<input semantic="JOINT" source="#js" offset="0"/><input semantic="WEIGHT" source="#w" offset="1"/>
<vcount>2 0 0 0</vcount><v>0 0 -1 0</v></vertex_weights></skin></controller></library_controllers>)",
                               geometry("high", "0 0 6 20 0 4 20 20 5 0 20 3", "polygons", ""),
                               source("mw", "0.25", 1), source("w", "0.5", 1),
                               source("ib", "1 0 0 0 0 1 0 0 0 0 1 -1 0 0 0 1", 16))}
      .text();
}

TEST_F(SceneFormats, collada_applies_morphs_and_skins) {
  EXPECT_EQ(first_vertex("a.dae", controlled_dae()), (Heights{1, 0, 6}));
}

TEST_F(SceneFormats, collada_refuses_by_name_what_it_cannot_draw) {
  for (const auto& [inside, name] :
       Properties{{"<skew>30 0 1 0 1 0 0</skew>", "<skew>"},
                  {"<matrix>1 0 0 0 0 1 0 0 0 0 1 0 5 0 0 1</matrix>", "<matrix>"},
                  {R"(<asset><unit meter="0.01"/></asset>)", "<asset>"},
                  {R"(<instance_node url="tile.dae#n"/>)", "tile.dae"},
                  {R"(<instance_geometry url="#gone"/>)", "#gone"}}) {
    EXPECT_THAT(refusal("a.dae", Dae{.node = inside + kInstance}.text()), HasSubstr(name));
  }
  const std::string skewed = "<node><skew>30 0 1 0 1 0 0</skew>";
  spec.include = {"g"};
  EXPECT_EQ(refusal("a.dae", Dae{.node = kInstance + skewed + "</node>"}.text()), "no error");
  EXPECT_THAT(refusal("a.dae", Dae{.node = kInstance + skewed + kInstance + "</node>"}.text()),
              HasSubstr("<skew>"));
  const Dae loop{.node = R"(<node id="n"><instance_node url="#n"/></node>)"};
  EXPECT_THAT(refusal("a.dae", loop.text()), HasSubstr("nest"));
}

constexpr const char* kStrips = R"(ply
format ascii 1.0
element vertex 6
property float x
property float y
property float z
element tristrips 1
property list int int vertex_indices
end_header
0 0 2  20 0 4  0 20 3  20 20 5  40 0 6  40 20 7
9 0 1 2 3 -1 1 4 3 5
)";

TEST_F(SceneFormats, ply_strips_restart_and_keep_one_winding) {
  EXPECT_EQ(area_facing_up("a.ply", kStrips), 800);
  EXPECT_EQ(heights_at(open("a.ply", kStrips), 30, 10), Heights{5.5});
  EXPECT_THAT(refusal("a.ply", replaced(kStrips, "vertex_indices", "corners")),
              HasSubstr("vertex_indices"));
}

constexpr const char* kSolids = R"(solid Main road
facet normal 0 0 1 outer loop vertex 0 0 1 vertex 9 0 1 vertex 0 9 1 endloop endfacet
endsolid Main road
SOLID Tree
FACET NORMAL 0 0 0 OUTER LOOP VERTEX 0 0 5 VERTEX 9E0 0 5 VERTEX 0 +9 5 ENDLOOP ENDFACET
ENDSOLID
)";

std::string binary_stl() {
  return "solid" + std::string(75, ' ') + raw({1}) +
         raw<float>({0, 0, 1, 0, 0, 2, 9, 0, 2, 0, 9, 2}) + std::string(2, '\0');
}

TEST_F(SceneFormats, stl_is_text_with_named_solids_or_binary_under_any_header) {
  EXPECT_EQ(heights_at(open("a.stl", binary_stl()), 1, 1), Heights{2});
  EXPECT_EQ(heights_at(open("a.stl", binary_stl() + "\r\n"), 1, 1), Heights{2});
  EXPECT_THAT(refusal("a.stl", binary_stl().substr(0, 120)), HasSubstr("declares 1 facets"));
  EXPECT_THAT(refusal("a.stl", replaced(kSolids, "9E0", "x")), HasSubstr("line 5: 'x'"));
  spec.up = 'z';
  EXPECT_EQ(heights_at(open("a.stl", kSolids), 1, 1), (Heights{1, 5}));
  spec.include = {"Main road"};
  EXPECT_EQ(heights_at(open("a.stl", kSolids), 1, 1), Heights{1});
}

TEST_F(SceneFormats, a_damaged_file_is_read_or_refused_by_its_name) {
  std::mt19937 random(2);
  for (const auto& [name, whole] : Properties{{"a.fbx", binary_fbx(7400)},
                                              {"a.fbx", Fbx().floor(1, 0, 2).text()},
                                              {"a.dae", controlled_dae()},
                                              {"a.ply", kStrips},
                                              {"a.stl", kSolids},
                                              {"a.stl", binary_stl()}}) {
    for (int round = 0; round < 60; ++round) {
      const size_t at = random() % whole.size();
      std::string changed = whole;
      changed[at] = "0919 -\xFF\1"[random() % 9];
      for (const std::string& bytes : {whole.substr(0, at), changed}) {
        const std::string& file = name;
        const std::string error = error_of([&] { area_facing_up(file, bytes); });
        if (error != "no error") {
          ASSERT_THAT(error, HasSubstr(name + ": "));
        }
      }
    }
  }
}

}  // namespace
}  // namespace underfoot::testing::scene_formats_test
