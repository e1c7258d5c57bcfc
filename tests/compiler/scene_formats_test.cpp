// STL and PLY files, and what holds for FBX and COLLADA alike: textures and damaged files.
#include <random>

#include "tests/compiler/collada_files.hpp"
#include "tests/compiler/fbx_files.hpp"
#include "tests/compiler/scene_formats.hpp"

namespace underfoot::testing::scene_formats_test {
namespace {

using namespace scene_formats;
using ::testing::HasSubstr;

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
