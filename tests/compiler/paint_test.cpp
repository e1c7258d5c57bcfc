// Paint that floats over a road is no bump, and whatever has sides stays.
#include <gmock/gmock.h>

#include "compiler/verify/triangle_set.hpp"
#include "compiler/verify/verify.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/input_files.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/support/meshes.hpp"

namespace underfoot::testing::paint_test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

class RoadPaint : public InputTest {
 protected:
  static TestMesh road(const std::string& material = "Concrete") {
    TestMesh mesh;
    mesh.part("Base", material).plane({0, 0, 60, 20}, 0).part("Thing");
    return mesh;
  }
  void open_mesh(const TestMesh& mesh, const std::string& keys = "") {
    open_source(mesh.write_obj(folder / "road.obj"), "up = 'z'\n" + keys);
  }
  double height_of(const TestMesh& mesh, double x = 5.5, double y = 5.4) {
    open_mesh(mesh);
    return std::round(z(x, y) * 1e4) / 1e4;
  }
};

TEST_F(RoadPaint, is_no_bump_whatever_its_name_height_or_winding) {
  for (const char* name : {"default", "Arrow", "qwerty", "Road", "Curb"}) {
    for (const double height : {0.0015, 0.004, 0.023, 0.05}) {
      EXPECT_EQ(height_of(road().part("Thing", name).plane({5, 5, 50, 5.6}, height)), 0)
          << name << " " << height;
    }
  }
  EXPECT_THAT(notes, Contains(AllOf(HasSubstr("27 m2 of faces for paint"), HasSubstr("50 mm"))));
  EXPECT_EQ(height_of(TestMesh().plane({5, 5, 8, 6}, 0.02).flip().plane({0, 0, 60, 20}, 0)), 0);
  EXPECT_EQ(height_of(road().plane({5, 5, 8, 6}, 0.02).flip()), 0);
  // A decal, a crossing with a line on it, and a sheet of markings as wide as the road.
  EXPECT_EQ(height_of(road().plane({4, 2, 8, 18}, 0.02)), 0);
  EXPECT_EQ(height_of(road().plane({4, 2, 8, 18}, 0.02).plane({5, 5, 6, 9}, 0.04)), 0);
  EXPECT_EQ(height_of(road().part("Lane_Markings").plane({1, 1, 59, 19}, 0.02)), 0);
}

TEST_F(RoadPaint, may_cross_a_crown_overhang_the_rim_or_run_up_to_a_kerb) {
  TestMesh crowned;
  crowned.sweep({{0, 0}, {5.5, 0.11}, {11, 0}}, 0, 20).plane({5, 5, 6, 8}, 0.13);
  EXPECT_EQ(height_of(crowned), 0.11);
  EXPECT_EQ(height_of(road().plane({5, -0.1, 6, 8}, 0.02)), 0);
  EXPECT_EQ(height_of(road().block({0, 8, 60, 9}, 0, 0.15).plane({5, 1, 6, 8}, 0.02)), 0);
  EXPECT_EQ(height_of(road().block({0, 8, 11, 9}, 0, 0.04).plane({5, 1, 6, 8}, 0.02)), 0);
  EXPECT_EQ(z(5.5, 8.5), 0.04);
}

TEST_F(RoadPaint, what_has_sides_or_comes_down_to_the_road_stays) {
  const auto arrow = [] { return road().part("Thing", "Arrow"); };
  EXPECT_EQ(height_of(arrow().block({5, 5, 6, 6}, 0, 0.02)), 0.02);
  EXPECT_EQ(height_of(arrow().block({5, 5, 6, 6}, -0.1, 0.003)), 0.003);
  EXPECT_EQ(height_of(arrow().block({5, 5, 6, 6}, 0.01, 0.03)), 0.03);
  EXPECT_EQ(height_of(arrow().sweep({{5, 0}, {5, 0.03}, {6, 0.03}, {6, 0}}, 2, 9)), 0.03);
  EXPECT_EQ(height_of(arrow().sweep({{5, 0}, {5.01, 0.03}, {6, 0.03}}, 2, 9)), 0.03);
  // The underside of a box that hangs low still covers the road.
  open_mesh(road().block({5, 5, 6, 6}, 0.03, 2));
  EXPECT_EQ(heights_at(scene.surfaces, 5.5, 5.4), std::vector<double>{2});
  // Long, gentle humps: on the road, pushed into it, and just off it.
  for (const double foot : {0.0, -0.004, 0.002}) {
    EXPECT_EQ(height_of(road().sweep({{3, foot}, {5, 0.04}, {6, 0.04}, {8, foot}}, 2, 9)), 0.04)
        << foot;
  }
  // Tops that share no corner with their sides, with their ramps, or with each other.
  EXPECT_EQ(height_of(road().plane({5, 5, 6, 6}, 0.03).sweep({{5, 0}, {5, 0.03}}, 2, 9)), 0.03);
  EXPECT_EQ(height_of(road().plane({5, 5, 6, 6}, 0.03).sweep({{4, 0}, {5, 0.03}}, 2, 9)), 0.03);
  EXPECT_EQ(height_of(road()
                          .plane({5, 5, 6, 6}, 0.03)
                          .plane({4, 4.5, 5, 6.5}, 0.03)
                          .sweep({{4, 0}, {4, 0.03}}, 2, 9)),
            0.03);
  EXPECT_THAT(notes, Not(Contains(HasSubstr("for paint"))));
}

TEST_F(RoadPaint, a_road_that_floats_over_its_terrain_and_a_high_slab_stay) {
  EXPECT_EQ(height_of(road("default").plane({0, 3, 60, 9}, 0.03)), 0.03);
  EXPECT_EQ(height_of(road("Grass").part("Road").plane({2, 3, 11, 9}, 0.03)), 0.03);
  EXPECT_EQ(height_of(road("Grass").part("Road_With_Markings").plane({0, 3, 60, 9}, 0.03)), 0.03);
  EXPECT_EQ(height_of(road().plane({5, 5, 6, 6}, 0.1)), 0.1);
  open_mesh(road().plane({5, 5, 6, 6}, 0.02), "lower_paint = false");
  EXPECT_EQ(z(5.5, 5.4), 0.02);
}

TEST_F(RoadPaint, queries_rays_and_verify_agree_and_only_its_own_material_shows) {
  TestMesh mesh;
  mesh.part("Base", "Concrete").plane({0, 0, 20, 20}, 0, 0.1);
  mesh.part("A", "Arrow").plane({2, 2, 3, 6}, 0.02, 0.1);
  mesh.part("B", "white").plane({4, 2, 5, 6}, 0.03, 0.1);
  mesh.part("C", "slippery").plane({6, 2, 7, 6}, 0.02, 0.1);
  mesh.part("D", "white").plane({8, 2, 9, 6}, 0, 0.1);
  open_mesh(mesh, "materials = { slippery = 'ice' }\nplace = { x = 100, y = 0, z = 7 }");
  const CompiledScene compiled(scene);
  uf::Cursor cursor = uf::Terrain::open(compiled.database().path()).cursor();
  for (const double x : {2.4, 4.4, 6.4, 7.4, 8.4}) {
    const int material = x == 6.4 ? UF_MATERIAL_ICE : UF_MATERIAL_CONCRETE;
    const uf_sample sample = cursor.query(100 + x, 3);
    EXPECT_NEAR(sample.z, 7 + x / 10, 1e-5) << x;
    EXPECT_EQ(sample.material, material) << x;
    const uf_ray_hit hit = cursor.ray_cast(
        {sizeof(uf_ray), {100 + x, 3, 20}, {0, 0, -1}, 30, 0, UF_RAY_DEFAULT_CELLS});
    EXPECT_NEAR(hit.point[2], sample.z, 1e-5) << x;
    EXPECT_EQ(hit.material, material) << x;
  }
  const Verification result =
      verify(compiled.database().path(), {BuildInput(scene), {}, {}, 64}, *this);
  EXPECT_TRUE(result.passed());
  const DepartureReport paint =
      result.correlation.value_or(Correlation{}).departures[static_cast<size_t>(Departure::paint)];
  EXPECT_NEAR(paint.area, 16, 3);
  EXPECT_NEAR(paint.height, 0.03, 1e-4);
}

/// Takes the faces at one height for paint, whatever they are.
class CarelessReader : public Source {
 public:
  CarelessReader(SourcePtr mesh, double height) : mesh_(std::move(mesh)), height_(height) {}
  Box bounds() const override { return mesh_->bounds(); }
  std::vector<Detail> details() const override { return {}; }
  void sample(std::span<const Point>, Columns&) const override {}
  void add_break_lines(const Box&, std::vector<BreakLine>&) const override {}
  void add_landmarks(const Box&, size_t, std::vector<Point>&) const override {}
  void add_faces(const Box& box, std::vector<MeshFace>& out) const override {
    mesh_->add_faces(box, out);
    for (MeshFace& face : out)
      face.is_paint = std::ranges::count(face.corners, height_, &Vec3::z) == 3;
  }

 private:
  SourcePtr mesh_;
  double height_;
};

TEST_F(RoadPaint, verify_does_not_take_the_readers_word_for_it) {
  open_mesh(road().block({1, 1, 2, 2}, 0, 0.02).plane({3, 1, 4, 2}, 0.03).plane({5, 1, 6, 2}, 0.2),
            "lower_paint = false");
  for (const double height : {0.02, 0.03, 0.2}) {
    const TriangleSet set(CarelessReader(scene.surfaces, height), {0, 0, 9, 9});
    EXPECT_EQ(std::ranges::count(set.faces(), true, &MeshFace::is_paint), height == 0.03 ? 2 : 0);
  }
}

}  // namespace
}  // namespace underfoot::testing::paint_test
