// Meshes as sources: the file formats, the layout's keys, and the rules of standing.
#include "compiler/readers/mesh/mesh_source.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "compiler/readers/materials.hpp"
#include "format/page.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/compiler/ray_oracle.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing::mesh_source_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Heights = std::vector<double>;

class MeshSource : public ::testing::Test {
 protected:
  SourcePtr open(const std::filesystem::path& path) {
    spec.path = path;
    return open_mesh(spec, TerrainSettings(), builtin_materials(), said);
  }
  SourcePtr open(const std::string& name, const std::string& bytes) {
    return open(dir.write(name, bytes));
  }
  SourcePtr open(const TestMesh& mesh) {
    spec.up = 'z';
    return open("mesh.obj", mesh.obj());
  }
  std::string refusal(const std::string& name, const std::string& bytes) {
    return error_of([&] { open(name, bytes); });
  }
  static std::string material_at(const SourcePtr& source, double x, double y) {
    const uint16_t id = column_at(source, x, y).at(0).material;
    return id == kNoMaterial ? "none" : builtin_materials()[id].name;
  }

  ScratchDir dir;
  SourceSpec spec;
  Transcript said;
};

template <class Value>
std::string bytes_of(std::initializer_list<Value> values, bool big_endian = false) {
  std::string bytes;
  for (const Value& value : values) {
    std::string one(reinterpret_cast<const char*>(&value), sizeof value);
    if (big_endian) std::reverse(one.begin(), one.end());
    bytes += one;
  }
  return bytes;
}

/// The square from (500000, 5400000), 10 m wide, on z = 0.1 (y - 5400000).
std::string ply_square(const std::string& format) {
  std::string text = "ply\nformat " + format +
                     " 1.0\ncomment a square\nelement vertex 4\nproperty double x\n"
                     "property double y\nproperty double z\nproperty uchar red\nelement face 1\n"
                     "property list uchar int vertex_indices\nend_header\n";
  const bool big = format == "binary_big_endian";
  for (const Point p : {Point{0, 0}, Point{10, 0}, Point{10, 10}, Point{0, 10}}) {
    const double x = 500000 + p.x, y = 5400000 + p.y, z = p.y / 10;
    text +=
        format == "ascii" ? fmt::format("{} {} {} 7\n", x, y, z) : bytes_of({x, y, z}, big) + "\n";
  }
  return text + (format == "ascii" ? "4 0 1 2 3\n" : "\4" + bytes_of({0, 1, 2, 3}, big));
}

TEST_F(MeshSource, reading_can_be_cancelled_before_the_end_of_the_file) {
  struct Impatient : Reporter {
    void progress(std::string_view at, uint64_t done, uint64_t total) override {
      if (at == stage && done < total) throw Error("cancelled");
    }
    std::string stage;
  } user;
  std::string obj, ply =
                       "ply\nformat ascii 1.0\nelement vertex 70000\nproperty float x\n"
                       "property float y\nproperty float z\nend_header\n";
  for (int k = 0; k < 70000; ++k) {
    obj += "v 0 0 0\n";
    ply += "0 0 0\n";
  }
  // Read to its end, each would be refused for having no faces.
  const auto end_of = [&](const char* stage, const char* name, const std::string& bytes) {
    user.stage = stage;
    spec.path = dir.write(name, bytes);
    return error_of([&] { open_mesh(spec, TerrainSettings(), builtin_materials(), user); });
  };
  EXPECT_EQ(end_of("checking", "large.obj", obj), "cancelled");
  EXPECT_EQ(end_of("reading", "large.obj", obj), "cancelled");
  EXPECT_EQ(end_of("reading", "large.ply", ply), "cancelled");
}

TEST_F(MeshSource, obj_and_ply_keep_map_coordinates_exact) {
  TestMesh square;
  square.polygon(
      {{500000, 5400000, 0}, {500010, 5400000, 0}, {500010, 5400010, 1}, {500000, 5400010, 1}});
  for (const SourcePtr& source :
       {open("a.ply", ply_square("ascii")), open("b.PLY", ply_square("binary_little_endian")),
        open("c.ply", ply_square("binary_big_endian")), open(square)}) {
    EXPECT_EQ(heights_at(source, 500003, 5400000.1), Heights{0.01});
    EXPECT_EQ(heights_at(source, 500003, 5400000.2), Heights{0.02});
  }
  EXPECT_EQ(said.warnings, "");
}

TEST_F(MeshSource, every_truncation_of_a_ply_is_refused) {
  const std::string whole = ply_square("binary_big_endian");
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal("cut.ply", whole.substr(0, size)), HasSubstr("cut.ply: ")) << size;
  }
}

TEST_F(MeshSource, obj_is_read_as_editors_save_it) {
  const SourcePtr source =
      open("a.obj",
           "\xEF\xBB\xBFv 0 0 1 0.5 0.5 0.5\r\nmtllib gone.mtl\r\n# C:\\maps\\\r\n"
           "v\t4 0 +1e0 # east\r\n  v 4 4 1.\r\nv 0 4 1\r\nvt 0 0\r\n"
           "f -4/1 -3/1 \\\r\n-2/1 \\\r\n -1/1 # a quad");
  EXPECT_EQ(heights_at(source, 1, 3), Heights{1});
  EXPECT_EQ(heights_at(source, 3, 1), Heights{1});
}

TEST_F(MeshSource, bad_files_are_refused_with_the_place) {
  const std::string two = "v 0 0 0\nv 1 0 0\n";
  EXPECT_THAT(refusal("a.obj", two + "v 0 1 1,5\nf 1 2 3\n"),
              AllOf(HasSubstr("a.obj:3"), HasSubstr("'1,5'")));
  EXPECT_THAT(refusal("a.obj", two + "v 0 1 nan\nf 1 2 3\n"), HasSubstr("a.obj:3"));
  EXPECT_THAT(refusal("a.obj", two + "v 0 1\nf 1 2 3\n"), HasSubstr("end of the line"));
  EXPECT_THAT(refusal("a.obj", two + "v 0 1 0\nf 1 2 4\n"), HasSubstr("face 1: it uses a vertex"));
  EXPECT_THAT(refusal("a.obj", two + "v 0 1 0\nf 1 2 -4\n"), HasSubstr("face 1: it uses a vertex"));
  EXPECT_THAT(refusal("a.obj", two + "v 0 1e30 0\nf 1 2 3\n"), HasSubstr("1e+30 m"));
  EXPECT_THAT(refusal("a.obj", two), HasSubstr("no faces"));
  EXPECT_THAT(refusal("a.glb", "glTF, but not really"), HasSubstr("a.glb: it cannot be read"));
  EXPECT_THAT(error_of([&] { open(dir / "gone.dae"); }), HasSubstr("No such file"));
}

TEST_F(MeshSource, a_concave_polygon_keeps_its_notch) {
  std::vector<Vertex> corners{{0, 0, 1}, {6, 0, 1}, {6, 6, 1}, {4, 6, 1},
                              {4, 2, 1}, {2, 2, 1}, {2, 6, 1}, {0, 6, 1}};
  for (size_t start = 0; start < corners.size(); ++start) {
    std::rotate(corners.begin(), corners.begin() + 1, corners.end());
    const SourcePtr source = open(TestMesh().polygon(corners));
    for (const Point p : scattered_over({0, 0, 6, 6}, 200)) {
      const bool in_notch = p.x > 2 && p.x < 4 && p.y > 2;
      ASSERT_EQ(heights_at(source, p.x, p.y), in_notch ? Heights{} : Heights{1}) << start;
    }
  }
}

TEST_F(MeshSource, gltf_applies_nested_transforms_instances_and_mirrors) {
  dir.write("town.bin", bytes_of<float>({0, 0, 0, 1, 0, 0, 0, 0, -1}));
  const std::string town = R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "Town", "scale": [2, 2, 2], "children": [1, 2, 3]},
              {"name": "Mirrored", "mesh": 0, "scale": [-4, 1, 4]},
              {"name": "Deck", "mesh": 0, "translation": [-4, 1.5, 0], "scale": [8, 1, 8]},
              {"name": "Tree1", "mesh": 0, "translation": [20, 1, 0]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "materials": [{"name": "Gravel"}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"uri": "town.bin", "byteLength": 36}]})";
  const SourcePtr source = open("town.gltf", town);
  // Had the mirror turned the lower face down, it would count as an underside.
  EXPECT_EQ(heights_at(source, -1, 1), (Heights{0, 3}));
  EXPECT_EQ(heights_at(source, 40.5, 0.5), Heights{2});
  EXPECT_EQ(material_at(source, -1, 1), "gravel");
  spec.exclude = {"tree*"};
  EXPECT_EQ(heights_at(open("town.gltf", town), 40.5, 0.5), Heights{});
}

std::string collada_triangle(const std::string& up, const std::string& corners) {
  return fmt::format(R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="foot" meter="0.3048"/><up_axis>{}</up_axis></asset>
<library_geometries><geometry id="g" name="Slab"><mesh><source id="p">
<float_array id="a" count="9">{}</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s">
<node id="n" name="Yard"><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>)",
                     up, corners);
}

TEST_F(MeshSource, collada_gives_its_own_units_and_up_axis_unless_the_layout_does) {
  const std::string z_up = collada_triangle("Z_UP", "0 0 10 100 0 10 0 100 10");
  spec.include = {"Yard"};
  for (const std::string& file : {z_up, collada_triangle("Y_UP", "0 10 0 100 10 0 0 10 -100"),
                                  collada_triangle("X_UP", "10 0 0 10 -100 0 10 0 -100")}) {
    const SourcePtr source = open("yard.dae", file);
    EXPECT_EQ(heights_at(source, 5, 5), Heights{3.048});
    EXPECT_DOUBLE_EQ(source->bounds().xmax, 30.48);
  }
  EXPECT_EQ(said.notes + said.warnings, "");
  spec.units = 1;
  spec.z_units = 0.5;
  EXPECT_EQ(heights_at(open("yard.dae", z_up), 45, 45), Heights{5});
}

TEST_F(MeshSource, fbx_gives_its_own_units_and_up_axis) {
  const SourcePtr source = open("yard.fbx", R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
  FBXVersion: 7400
}
GlobalSettings: {
  Properties70: {
    P: "UpAxis", "int", "Integer", "",2
    P: "UnitScaleFactor", "double", "Number", "",2.54
  }
}
Objects: {
  Geometry: 1, "Geometry::Slab", "Mesh" {
    Vertices: *12 {
      a: 0,0,0,400,0,0,400,400,0,0,400,0
    }
    PolygonVertexIndex: *4 {
      a: 0,1,2,-4
    }
  }
  Model: 2, "Model::Yard", "Mesh" {
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A",0,0,100
    }
  }
}
Connections: {
  C: "OO",2,0
  C: "OO",1,2
}
)");
  EXPECT_EQ(heights_at(source, 1, 9), Heights{2.54});
  EXPECT_DOUBLE_EQ(source->bounds().ymax, 10.16);
}

TEST_F(MeshSource, large_coordinates_in_floats_draw_a_warning) {
  const auto stl = [](float y) {
    return std::string(80, ' ') + bytes_of({1}) +
           bytes_of<float>({0, 0, 1, 0, y, 2, 64, y, 2, 0, y + 64, 2}) + std::string(2, '\0');
  };
  EXPECT_EQ(heights_at(open("near.stl", stl(0)), 1, 1), Heights{2});
  EXPECT_EQ(said.warnings, "");
  open("far.stl", stl(5400000));
  EXPECT_THAT(said.warnings, HasSubstr("32-bit floats, which are 0.5 m apart"));
}

TEST_F(MeshSource, the_up_axis_is_inferred_and_reported_or_else_asked_for) {
  const std::string y_up = TestMesh().polygon({{0, 1, 0}, {9, 1, 0}, {9, 2, -9}, {0, 2, -9}}).obj();
  EXPECT_EQ(heights_at(open("a.obj", y_up), 2, 4.5), Heights{1.5});
  EXPECT_THAT(said.notes, HasSubstr("taking y as up"));
  EXPECT_THAT(refusal("cube.obj", TestMesh().block({0, 0, 4, 4}, 0, 4).obj()), HasSubstr("set up"));
  spec.up = 'z';
  EXPECT_THAT(refusal("a.obj", y_up), HasSubstr("nothing to stand on"));
}

TEST_F(MeshSource, patterns_choose_parts_and_materials) {
  TestMesh mesh;
  mesh.part("Main", "Road_01").plane({0, 0, 1, 1}, 0).part("Verge", "GRASS").plane({1, 0, 2, 1}, 0);
  mesh.part("Yard", "paint").plane({2, 0, 3, 1}, 0).part("Tree[1]", "leaf").plane({0, 0, 3, 1}, 5);
  spec.exclude = {"Tree[1]", "Lamp*"};
  spec.materials = {{"Road*", "asphalt"}, {"M???", "ice"}};
  SourcePtr source = open(mesh);
  EXPECT_EQ(heights_at(source, 0.5, 0.5), Heights{0});
  EXPECT_EQ(material_at(source, 0.5, 0.5), "asphalt");
  EXPECT_EQ(material_at(source, 1.5, 0.5), "grass");
  EXPECT_EQ(material_at(source, 2.5, 0.5), "none");
  EXPECT_THAT(said.warnings, AllOf(HasSubstr("'Lamp*' matches nothing"), HasSubstr("'Road_01'")));
  EXPECT_THAT(said.notes, HasSubstr("'paint' take the land cover's material"));

  spec.material = "sand";
  spec.include = {"yard"};
  source = open(mesh);
  EXPECT_EQ(material_at(source, 2.5, 0.5), "sand");
  EXPECT_EQ(source->bounds().xmin, 2);
  spec.include = {"nothing"};
  EXPECT_THAT(error_of([&] { open(mesh); }), HasSubstr("leave nothing"));
  spec.materials = {{"Road*", "ashpalt"}};
  EXPECT_THAT(error_of([&] { open(mesh); }), HasSubstr("asphalt"));
}

TEST_F(MeshSource, undersides_are_no_levels_whatever_the_winding) {
  TestMesh mesh;
  mesh.plane({0, 0, 30, 10}, 0).block({2, 2, 8, 8}, 4.7, 5).block({12, 2, 18, 8}, 3, 5);
  for (const bool flipped : {false, true}) {
    const SourcePtr source = open(flipped ? mesh.flip() : mesh);
    EXPECT_EQ(heights_at(source, 5, 4), (Heights{0, 5}));
    EXPECT_EQ(heights_at(source, 15, 4), (Heights{0, 5}));
    EXPECT_EQ(column_at(source, 15, 4)[0].flags, 0);
    EXPECT_EQ(column_at(source, 15, 4)[1].flags, cell::kDeck);
    EXPECT_EQ(said.notes.find("inside out") != std::string::npos, flipped);
  }
  EXPECT_THAT(said.notes, HasSubstr("72 m2 of undersides"));
}

TEST_F(MeshSource,
       a_face_that_looks_down_is_a_floor_with_nothing_over_it_or_if_drawn_from_both_sides) {
  TestMesh mesh;
  mesh.plane({20, 0, 24, 9}, 1).plane({0, 0, 5, 5}, 4).plane({0, 0, 5, 5}, 8).flip();
  const SourcePtr source =
      open(mesh.plane({0, 0, 20, 9}, 0).plane({0, 0, 5, 5}, 4).plane({0, 0, 5, 5}, 8));
  EXPECT_EQ(heights_at(source, 22, 3), Heights{1});
  EXPECT_EQ(heights_at(source, 2, 3), (Heights{0, 4, 8}));
}

TEST_F(MeshSource, steep_and_covered_faces_are_left_out_and_reported) {
  TestMesh mesh;
  mesh.part("ground", "asphalt")
      .plane({0, 0, 20, 10}, 0)
      .part("decal", "ice")
      .plane({0, 0, 5, 4}, 0.01);
  mesh.plane({6, 0, 7, 4}, 0).sweep({{10, 3}, {11, 5}}, 0, 10);
  SourcePtr source = open(mesh);
  EXPECT_EQ(heights_at(source, 1, 2), Heights{0.01});
  EXPECT_EQ(material_at(source, 6.3, 2), "ice");
  EXPECT_EQ(heights_at(source, 10.5, 2), Heights{0});
  EXPECT_THAT(said.notes,
              AllOf(HasSubstr("10 m2 steeper than max_slope"), HasSubstr("24 m2 with less")));
  spec.max_slope = 70;
  EXPECT_EQ(heights_at(open(mesh), 10.5, 2), (Heights{0, 4}));
  spec.clearance = 4.5;
  EXPECT_EQ(heights_at(open(mesh), 10.5, 2), Heights{4});
}

TEST_F(MeshSource, a_sloping_kerb_and_a_steep_bank_leave_no_slot) {
  const SourcePtr source =
      open(TestMesh().sweep({{0, 0}, {5, 0}, {5.06, 0.15}, {8, 0.15}, {8.1, 1}, {9, 1}}, 0, 4));
  EXPECT_EQ(heights_at(source, 5.03, 2), Heights{0.075});
  EXPECT_EQ(heights_at(source, 8.05, 2), Heights{0.575});
}

TEST_F(MeshSource, a_wall_does_not_bend_the_road_beside_it) {
  const SourcePtr source = open("a.obj",
                                "v 0 0 0\nv 9 0 0\nv 9 3 0\nv 0 3 0\nv 9 3 1\nv 0 3 1\n"
                                "f 1 2 3 4\nf 4 3 5 6\n");
  for (const double y : {2.5, 2.999, 3.0}) {
    const Surface surface = column_at(source, 4, y).at(0);
    EXPECT_EQ(heights_at(source, 4, y), Heights{0});
    EXPECT_EQ(std::hypot(surface.dzdx, surface.dzdy), 0);
  }
}

TEST_F(MeshSource, shared_edges_and_vertices_have_exactly_one_surface) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> jitter(-0.2, 0.2);
  constexpr int kSide = 20;
  Vertex grid[kSide][kSide];
  for (int j = 0; j < kSide; ++j) {
    for (int i = 0; i < kSide; ++i) {
      grid[j][i] = {500000 + i + jitter(random), 4400000 + j + jitter(random), jitter(random)};
    }
  }
  TestMesh mesh;
  for (int j = 1; j < kSide; ++j) {
    for (int i = 1; i < kSide; ++i)
      mesh.polygon({grid[j - 1][i - 1], grid[j - 1][i], grid[j][i], grid[j][i - 1]});
  }
  spec.clearance = 0;
  const SourcePtr source = open(mesh);
  const std::vector<Vertex> corners = mesh.triangles();
  for (size_t k = 0; k < corners.size(); ++k) {
    const Vertex &a = corners[k], &b = corners[k % 3 == 2 ? k - 2 : k + 1];
    for (const double t : {0.0, 1e-9, 0.3, 0.5}) {
      const auto column = column_at(source, a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1]));
      ASSERT_EQ(column.size(), 1U);
      ASSERT_NEAR(column[0].z, a[2] + t * (b[2] - a[2]), 1e-7);
    }
  }
}

TEST_F(MeshSource, cracks_are_closed_but_gaps_and_rims_stay_as_they_are) {
  for (const double crack : {0.0, 1e-5, 0.003, 0.019}) {
    TestMesh mesh;
    mesh.plane({0, 0, 30, 9}, -5)
        .plane({0, 1, 10, 8}, 0, 0.02)
        .plane({10 + crack, 2, 20, 7}, 0, 0.02);
    const SourcePtr source = open(mesh.plane({20.05, 2, 25, 7}, 0, 0.02));
    for (int mm = 9950; mm <= 10050; ++mm) {
      const auto column = column_at(source, mm / 1000.0 + 4e-6, 4);
      ASSERT_EQ(column.size(), 2U) << crack << " " << mm;
      ASSERT_NEAR(column[1].z, 0.02 * mm / 1000, 1e-6);
      ASSERT_FLOAT_EQ(column[1].dzdx, 0.02F);
    }
    EXPECT_EQ(heights_at(source, 20.01, 4), Heights{-5});
    EXPECT_EQ(heights_at(source, 10.0001, 1.5), Heights{-5});
  }
}

TEST_F(MeshSource, a_crack_in_a_thick_deck_does_not_expose_its_underside) {
  TestMesh mesh;
  mesh.plane({0, 0, 20, 9}, 3).flip().plane({0, 0, 10, 9}, 5).plane({10.01, 0, 20, 9}, 5);
  EXPECT_EQ(heights_at(open(mesh), 10.005, 4), Heights{5});
}

TEST_F(MeshSource, details_hug_a_slanting_strip) {
  const SourcePtr source =
      open(TestMesh().polygon({{0, 0, 0}, {8, 0, 0}, {308, 300, 0}, {300, 300, 0}}));
  EXPECT_EQ(count_undeclared(source), 0U);
  EXPECT_LT(detailed_area(source), 1.3 * 8 * 300);
  EXPECT_EQ(source->details().front().kind, Detail::Kind::triangles);
}

TEST_F(MeshSource, landmarks_show_a_small_ridge_among_huge_triangles) {
  std::vector<Point> profile{{-500, 0}};
  for (int i = 0; i <= 12; ++i) {
    const double angle = std::numbers::pi * i / 12;
    profile.push_back({37.3 - 0.1 * std::cos(angle), 0.1 * std::sin(angle)});
  }
  profile.push_back({500, 0});
  const SourcePtr source = open(TestMesh().sweep(profile, -500, 500));
  for (const Box& box : {source->bounds(), Box{0, 0, 64, 64}, Box{37, 11, 38, 12}}) {
    std::vector<Point> landmarks;
    source->add_landmarks(box, 1000, landmarks);
    EXPECT_LE(landmarks.size(), 1000U);
    double highest = 0;
    for (const Point p : landmarks) {
      ASSERT_TRUE(box.contains(p));
      highest = std::max(highest, column_at(source, p.x, p.y).at(0).z);
    }
    EXPECT_NEAR(highest, 0.1, 1e-9);
  }
}

/// Returns how many points were far enough from a step to be compared.
size_t expect_levels_of(const SourcePtr& source, const RayOracle& oracle, const Box& box) {
  size_t compared = 0;
  for (const Point p : scattered_over(box, 5000)) {
    const auto expected = oracle.levels(p, 0.025);
    if (!expected) continue;
    ++compared;
    EXPECT_THAT(heights_at(source, p.x, p.y),
                ::testing::Pointwise(::testing::DoubleNear(1.1e-3), *expected))
        << "at " << p.x << ", " << p.y;
  }
  return compared;
}

TEST_F(MeshSource, agrees_with_rays_on_a_dense_heap_in_a_wide_field) {
  std::mt19937_64 random(2);
  std::uniform_real_distribution<double> place(0, 8), near(-0.3, 0.3), height(2, 60);
  TestMesh mesh;
  mesh.plane({-2000, -2000, 2000, 2000}, 0);
  for (int i = 0; i < 3000; ++i) {
    const Vertex v{place(random), place(random), height(random)};
    const auto corner = [&] {
      return Vertex{v[0] + near(random), v[1] + near(random), v[2] + near(random) / 8};
    };
    mesh.polygon({corner(), corner(), corner()});
  }
  EXPECT_GT(expect_levels_of(open(mesh), RayOracle(mesh.triangles()), {0, 0, 8, 8}), 1000U);
}

TEST_F(MeshSource, agrees_with_rays_on_real_meshes) {
  SKIP_WITHOUT_REAL_DATA();
  for (const RealMesh& real : real_meshes()) {
    SCOPED_TRACE(real.file);
    spec.units = real.units;
    const SourcePtr source = open(real_data() / "mesh" / real.file);
    const RayOracle oracle(real);
    EXPECT_GT(expect_levels_of(source, oracle, oracle.bounds()), 4500U);
    EXPECT_EQ(count_undeclared(source), 0U);
  }
  EXPECT_EQ(said.warnings, "");
}

TEST_F(MeshSource, real_meshes_that_do_not_name_their_up_axis_are_seen_upright) {
  SKIP_WITHOUT_REAL_DATA();
  const auto width_and_depth = [&](const char* file) {
    const Box box = open(real_data() / "mesh" / file)->bounds();
    return Heights{std::round(box.width()), std::round(box.height())};
  };
  EXPECT_EQ(width_and_depth("bump_YUP.obj"), (Heights{64, 64}));
  EXPECT_EQ(width_and_depth("halfround_100mm.obj"), (Heights{60, 6}));
  EXPECT_EQ(width_and_depth("floor_is_lava.ply"), (Heights{9, 9}));
}

}  // namespace
}  // namespace underfoot::testing::mesh_source_test
