// COLLADA files give what a viewer draws.
#include <random>

#include "tests/compiler/collada_files.hpp"
#include "tests/compiler/scene_formats.hpp"

namespace underfoot::testing::collada_test {
namespace {

using namespace scene_formats;
using ::testing::HasSubstr;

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

}  // namespace
}  // namespace underfoot::testing::collada_test
