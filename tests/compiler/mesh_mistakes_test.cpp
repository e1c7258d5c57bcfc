// Meshes as modellers really save them: with stray windings, the wrong axis or unit, and slivers.
#include <fmt/format.h>

#include <random>

#include "compiler/geo/hull_index.hpp"
#include "compiler/readers/mesh/winding.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/input_files.hpp"
#include "tests/support/meshes.hpp"

namespace underfoot::testing::mesh_mistakes_test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class MeshMistakes : public InputTest {
 protected:
  void open_mesh(const TestMesh& mesh, const std::string& keys = "up = 'z'") {
    mesh.write_obj(folder / "mesh.obj");
    open_source("mesh.obj", keys);
  }

  std::vector<double> heights_at(Point p) const {
    Columns columns;
    scene.surfaces->sample({&p, 1}, columns);
    std::vector<double> heights;
    for (const Surface& surface : columns[0]) heights.push_back(surface.z);
    return heights;
  }
};

TEST_F(MeshMistakes, reversed_faces_of_a_road_under_a_bridge_are_road) {
  std::mt19937 random(1);
  TestMesh mesh;
  for (int k = 0; k < 100; ++k) {
    const double x = k % 10, y = (k - x) / 10;
    std::vector<Vertex> square{{x, y, 0}, {x + 1, y, 0}, {x + 1, y + 1, 0}, {x, y + 1, 0}};
    if (random() % 3 == 0) std::ranges::reverse(square);
    mesh.polygon(square);
  }
  mesh.plane({0, 0, 10, 10}, 7).polygon({{0, 10, 5}, {10, 10, 5}, {10, 0, 5}, {0, 0, 5}});
  open_mesh(mesh);
  for_each_point({0.3, 0.4, 9.3, 9.4}, 10, [&](Point p) {
    ASSERT_THAT(heights_at(p), ElementsAre(0, 7)) << p.x << ", " << p.y;
  });
}

TEST_F(MeshMistakes, a_road_that_lies_partly_in_the_open_looks_up_though_most_is_reversed) {
  TestMesh mesh = TestMesh().plane({20, 0, 50, 10}, 0).flip();
  open_mesh(mesh.plane({0, 0, 20, 10}, 0).plane({0, 0, 20, 10}, 6));
  EXPECT_THAT(heights_at({10, 4}), ElementsAre(0, 6));
  EXPECT_THAT(heights_at({30, 4}), ElementsAre(0));
}

TEST(Winding, a_double_sided_sheet_looks_up_but_a_ceiling_and_the_bottom_of_a_box_do_not) {
  TestMesh mesh = TestMesh().plane({0, 0, 9, 9}, 0).flip();
  mesh.plane({0, 0, 9, 9}, 7)
      .polygon({{0, 9, 5}, {9, 9, 5}, {9, 0, 5}, {0, 0, 5}})
      .polygon({{0, 0, 5}, {9, 0, 5}, {9, 0, 7}, {0, 0, 7}})
      .plane({20, 0, 29, 9}, 0)
      .plane({20, 0, 29, 9}, 7)
      .polygon({{20, 9, 5}, {29, 9, 5}, {29, 0, 5}, {20, 0, 5}});
  const std::vector<Vertex> corners = mesh.triangles();
  for (const bool double_sided : {false, true}) {
    std::vector<mesh::Face> faces;
    for (size_t k = 0; k < corners.size(); k += 3) {
      const auto at = [&](size_t i) { return Vec3{corners[i][0], corners[i][1], corners[i][2]}; };
      faces.push_back(mesh::make_face({at(k), at(k + 1), at(k + 2)}, 0, 2).value_or(mesh::Face{}));
      faces.back().double_sided = double_sided;
    }
    EXPECT_EQ(mesh::mend_winding(faces), double_sided ? 2U : 0U);
    EXPECT_EQ(faces[0].up, double_sided);
    EXPECT_FALSE(faces[4].up);
    EXPECT_FALSE(faces.back().up);
  }
}

TEST_F(MeshMistakes, ground_that_lies_on_its_side_is_refused_until_up_is_given) {
  folder.write("hill.dae", R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><up_axis>Y_UP</up_axis></asset><library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="9">0 0 0 40 0 0 0 40 8</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices><triangles count="1">
<input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles></mesh></geometry>
</library_geometries><library_visual_scenes><visual_scene id="s"><node id="n">
<instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>)");
  EXPECT_THAT(error_of([&] { open_source("hill.dae", ""); }), HasSubstr("set up to \"z\""));
  open_source("hill.dae", "up = 'z'");
  EXPECT_NEAR(z(5, 10), 2, 1e-9);
}

TEST_F(MeshMistakes, a_road_that_looks_down_under_a_deck_is_kept_if_it_is_double_sided) {
  for (const char* flag : {"0", "1"}) {
    folder.write("road.dae", fmt::format(R"(<COLLADA version="1.4.1">
<asset><up_axis>Z_UP</up_axis></asset><library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="18">0 0 0 0 40 0 40 0 0 0 0 5 40 0 5 0 40 5</float_array>
<technique_common><accessor source="#a" count="6" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="2" material="m"><input semantic="VERTEX" source="#v" offset="0"/>
<p>0 1 2 3 4 5</p></triangles></mesh>
<extra><technique profile="MAYA"><double_sided>{}</double_sided></technique></extra></geometry>
</library_geometries><library_visual_scenes><visual_scene id="s"><node id="n">
<instance_geometry url="#g"/></node></visual_scene></library_visual_scenes></COLLADA>)",
                                         flag));
    open_source("road.dae", "");
    EXPECT_EQ(heights_at({5, 5}), (*flag == '1' ? std::vector{0.0, 5.0} : std::vector{5.0}));
  }
}

TEST_F(MeshMistakes, a_town_in_millimetres_is_refused_until_it_has_units) {
  const TestMesh town = TestMesh().plane({0, 0, 100'000, 80'000}, 2000);
  EXPECT_THAT(error_of([&] { open_mesh(town); }),
              AllOf(HasSubstr("100000 x 80000 m"), HasSubstr("set units")));
  open_mesh(town, "up = 'z'\nunits = 'mm'");
  EXPECT_NEAR(z(99, 79), 2, 1e-9);
}

TEST_F(MeshMistakes, a_tiny_tolerance_makes_planes_no_finer) {
  TestMesh().plane({0, 0, 56, 56}, 1, 0.1).write_obj(folder / "mesh.obj");
  open("tolerance = 0.0001\n[[source]]\npath = 'mesh.obj'");
  EXPECT_EQ(compile(scene, folder / "mesh.ufdb", {}, *this).posts, 29U * 29);
}

TEST_F(MeshMistakes, an_unknown_material_is_reported_at_its_own_line) {
  TestMesh().plane({0, 0, 9, 9}, 0).write_obj(folder / "mesh.obj");
  const std::string source = "[[source]]\npath = 'mesh.obj'\n";
  EXPECT_THAT(error_of([&] { open(source + "material = 'asfalt'"); }),
              HasSubstr(":3: no material"));
  EXPECT_THAT(error_of([&] { open(source + "[source.materials]\na = 'ice'\nb = 'asfalt'"); }),
              HasSubstr(":5: no material"));
}

TEST_F(MeshMistakes, long_slivers_go_on_posts_and_keep_their_rim) {
  constexpr int kStrips = 2000;
  constexpr double kWidth = 0.01, kLength = 100;
  const auto height = [](double u) { return 0.5 * std::sin(u / 7); };
  const auto at = [&](double u, double v) {
    return Vertex{0.8 * u - 0.6 * v, 0.6 * u + 0.8 * v, height(u)};
  };
  TestMesh mesh;
  for (int k = 0; k < kStrips; ++k) {
    const double from = k * kWidth, to = (k + 1) * kWidth;
    mesh.polygon({at(from, 0), at(to, 0), at(to, kLength), at(from, kLength)});
  }
  open_mesh(mesh);
  const CompiledScene compiled(scene);
  EXPECT_LT(std::filesystem::file_size(compiled.database().path()), 200'000U);
  const uf::Terrain terrain = uf::Terrain::open(compiled.database().path());
  EXPECT_EQ(terrain.info().tolerance, 0.001);
  uf::Cursor cursor = terrain.cursor();
  for_each_point({0.002, 0.002, kStrips * kWidth - 0.002, kLength - 0.002}, 97, [&](Point p) {
    const Vertex wanted = at(p.x, p.y);
    const uf_sample found = cursor.query(wanted[0], wanted[1]);
    ASSERT_EQ(found.status, 0U);
    ASSERT_NEAR(found.z, wanted[2], 0.001);
  });
  EXPECT_EQ(cursor.query(at(-0.002, 50)[0], at(-0.002, 50)[1]).status, UF_OUTSIDE);
}

TEST(HullIndexOfSlivers, lists_few_of_a_fan_and_always_the_right_one) {
  constexpr uint32_t kCount = 20'000;
  const auto spoke = [](double k, double radius) {
    return Point{radius * std::cos(k / kCount), radius * std::sin(k / kCount)};
  };
  const auto hull = [&](uint32_t k) {
    return Hull{{spoke(k, 100), spoke(k, 300), spoke(k + 1, 300), spoke(k + 1, 100)}, 4};
  };
  const HullIndex index(kCount, hull, 0);
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const uint32_t k = 1 + random() % (kCount - 2);
    const Point p = spoke(k + 0.5, 101 + static_cast<double>(random() % 198));
    ASSERT_EQ(std::ranges::count(index.at(p), k), 1);
    ASSERT_LE(index.at(p).size(), 48U);
    ASSERT_THAT(index.in(Box{p.x, p.y, p.x, p.y}.grown(0.05)),
                ::testing::IsSupersetOf({k - 1, k, k + 1}));
    ASSERT_THAT(index.in(hull(k), 1e-3), ::testing::IsSupersetOf({k - 1, k, k + 1}));
  }
}

}  // namespace
}  // namespace underfoot::testing::mesh_mistakes_test
