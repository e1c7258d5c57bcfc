// FBX files give what a viewer draws.
#include "tests/compiler/fbx_files.hpp"
#include "tests/compiler/scene_formats.hpp"

namespace underfoot::testing::fbx_test {
namespace {

using namespace scene_formats;
using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr const char* kFrom123 = "1,2,3,9,2,3,9,9,3,1,9,3";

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

}  // namespace
}  // namespace underfoot::testing::fbx_test
