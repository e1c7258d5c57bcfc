// Placing a source, and laying it over others.
#include "compiler/source/stack.hpp"

#include <gmock/gmock.h>

#include "compiler/readers/crg/crg_source.hpp"
#include "compiler/readers/materials.hpp"
#include "compiler/readers/mesh/mesh_source.hpp"
#include "compiler/source/placed.hpp"
#include "format/page.hpp"
#include "tests/compiler/analytic_scene.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/support/files.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/roads.hpp"

namespace underfoot::testing::stack_test {
namespace {

using Heights = std::vector<double>;
using Flags = std::vector<uint16_t>;

SourcePtr source_of(const TestMesh& mesh, std::optional<Combine> how = {}) {
  const ScratchDir dir;
  SourceSpec spec;
  spec.path = mesh.write_obj(dir / "mesh.obj");
  spec.up = 'z';
  spec.combine = how;
  Reporter silent;
  return open_mesh(spec, TerrainSettings(), builtin_materials(), silent);
}

SourcePtr source_of(const TestRoad& road) {
  Reporter silent;
  return parse_road(road.bytes(), silent);
}

SourcePtr level_ground(double z) {
  return height_field({-50, -50, 50, 50}, 1, [z](double, double) { return z; });
}

Flags flags_at(const SourcePtr& source, double x, double y) {
  Flags flags;
  for (const Surface& surface : column_at(source, x, y)) flags.push_back(surface.flags);
  return flags;
}

TEST(Place, a_quarter_turn_is_exact_for_every_consumer) {
  const SourcePtr patch = source_of(TestMesh().plane({0, 0, 10, 10}, 2, 0.1));
  for (const double yaw : {90.0, -270.0, 450.0}) {
    const SourcePtr source = place(patch, {100, 50, 0, yaw});
    EXPECT_EQ(heights_at(source, 99, 54), Heights{2.4});
    EXPECT_EQ(column_at(source, 99, 54).at(0).dzdx, 0);
    EXPECT_EQ(column_at(source, 99, 54).at(0).dzdy, 0.1F);
    EXPECT_EQ(heights_at(source, 4, 1), Heights{});
    const Box box = source->bounds();
    EXPECT_EQ((Heights{box.xmin, box.ymin, box.xmax, box.ymax}), (Heights{90, 50, 100, 60}));
    EXPECT_EQ(count_undeclared(source), 0U);
    EXPECT_NEAR(detailed_area(source), 100, 1e-9);
    std::vector<Point> landmarks;
    source->add_landmarks({89, 59, 91, 61}, 100, landmarks);
    EXPECT_TRUE(std::any_of(landmarks.begin(), landmarks.end(),
                            [](Point p) { return p.x == 90 && p.y == 60; }));
  }
}

TEST(Place, any_turn_moves_heights_and_gradients_at_map_coordinates) {
  const SourcePtr source =
      place(source_of(TestMesh().plane({0, 0, 10, 10}, 2, 0.1, 0.2)), {220000, 4368000, 1950, 30});
  const double cos = std::sqrt(0.75), sin = 0.5;
  const Surface surface = column_at(source, 220000 + 4 * cos - sin, 4368000 + 4 * sin + cos).at(0);
  EXPECT_NEAR(surface.z, 1952.6, 1e-9);
  EXPECT_NEAR(surface.dzdx, 0.1 * cos - 0.2 * sin, 1e-7);
  EXPECT_NEAR(surface.dzdy, 0.1 * sin + 0.2 * cos, 1e-7);
  EXPECT_EQ(count_undeclared(source), 0U);
}

TEST(Place, a_turned_road_keeps_a_narrow_corridor) {
  TestRoad road = winding_road(150);
  road.dv = 4;
  for (const bool straight : {false, true}) {
    if (straight) road.heading = {};
    const SourcePtr source = place(source_of(road), {1000, 2000, 0, 37});
    EXPECT_EQ(count_undeclared(source), 0U);
    EXPECT_LT(detailed_area(source), 1.25 * 8 * 150);
    EXPECT_EQ(source->details().front().spacing, 0.01);
  }
}

TEST(Combine, replace_leaves_only_the_later_surfaces_inside_the_footprint) {
  const SourcePtr pit = source_of(TestMesh().polygon({{0, 0, -3}, {9, 0, -3}, {0, 9, -3}}));
  const SourcePtr source = combine(level_ground(7), pit, Combine::replace, 1);
  EXPECT_EQ(heights_at(source, 2, 2), Heights{-3});
  EXPECT_EQ(heights_at(source, 8, 8), Heights{7});
  EXPECT_EQ(flags_at(source, 2, 2), Flags{0});
}

TEST(Combine, add_displaces_within_clearance_and_flags_the_rest) {
  TestMesh mesh;
  mesh.plane({0, 0, 1, 1}, 5)
      .plane({2, 0, 3, 1}, 0.9)
      .plane({4, 0, 5, 1}, -0.9)
      .plane({6, 0, 7, 1}, -4);
  mesh.plane({8, 0, 9, 1}, -4).plane({8, 0, 9, 1}, 0.2).plane({8, 0, 9, 1}, 4);
  const SourcePtr source = combine(level_ground(0), source_of(mesh), Combine::add, 1);
  EXPECT_EQ(heights_at(source, 0.5, 0.5), (Heights{0, 5}));
  EXPECT_EQ(flags_at(source, 0.5, 0.5), (Flags{0, cell::kDeck}));
  EXPECT_EQ(heights_at(source, 2.5, 0.5), Heights{0.9});
  EXPECT_EQ(heights_at(source, 4.5, 0.5), Heights{-0.9});
  EXPECT_EQ(flags_at(source, 4.5, 0.5), Flags{0});
  EXPECT_EQ(flags_at(source, 6.5, 0.5), (Flags{cell::kUnderground, 0}));
  EXPECT_EQ(heights_at(source, 8.5, 0.5), (Heights{-4, 0.2, 4}));
  EXPECT_EQ(flags_at(source, 8.5, 0.5), (Flags{cell::kUnderground, 0, cell::kDeck}));
}

TEST(Combine, drape_adds_heights_and_gradients_to_the_top_surface) {
  const SourcePtr hill = height_field(
      {0, 0, 20, 20}, 1, [](double x, double) { return 100 + x / 4; }, 3);
  const SourcePtr bridge =
      combine(hill, source_of(TestMesh().plane({8, 0, 12, 20}, 110)), Combine::add, 1);
  const SourcePtr source =
      combine(bridge, source_of(TestMesh().plane({0, 4, 30, 6}, 0, 0, 0.01)), Combine::drape, 1);
  const Surface surface = column_at(source, 4, 5).at(0);
  EXPECT_NEAR(surface.z, 101.05, 1e-9);
  EXPECT_NEAR(surface.dzdx, 0.25, 1e-6);
  EXPECT_NEAR(surface.dzdy, 0.01, 1e-6);
  EXPECT_EQ(surface.material, 3);
  EXPECT_EQ(heights_at(source, 10, 5), (Heights{102.5, 110.05}));
  EXPECT_EQ(flags_at(source, 10, 5), (Flags{0, cell::kDeck}));
  EXPECT_EQ(heights_at(source, 4, 7), Heights{101});
  EXPECT_EQ(heights_at(source, 25, 5), Heights{});
}

TEST(Combine, a_tunnel_keeps_its_floor_and_opens_the_ground_up_to_its_ceiling) {
  const SourcePtr hill =
      height_field({-9, -9, 9, 40}, 1, [](double, double y) { return std::max(0.0, y / 2); });
  const TestMesh outward = TestMesh().sweep({{-3, 4}, {3, 4}, {3, 0}, {-3, 0}, {-3, 4}}, -5, 30);
  const TestMesh inward = TestMesh(outward).flip();
  const TestMesh thick =
      TestMesh(inward).sweep({{-4, 6}, {4, 6}, {4, -2}, {-4, -2}, {-4, 6}}, -5, 30);
  const TestMesh all_up = TestMesh().plane({-3, -5, 3, 30}, 0).plane({-3, -5, 3, 30}, 4);
  for (const TestMesh& tube : {outward, inward, thick, TestMesh(thick).flip(), all_up}) {
    const SourcePtr source = combine(hill, source_of(tube, Combine::tunnel), Combine::tunnel, 1);
    EXPECT_EQ(heights_at(source, 0, -2), Heights{0});
    EXPECT_EQ(heights_at(source, 0, 7), Heights{0});
    EXPECT_EQ(flags_at(source, 0, 7), Flags{0});
    EXPECT_EQ(heights_at(source, 0, 9), (Heights{0, 4.5}));
    EXPECT_EQ(flags_at(source, 0, 9), (Flags{cell::kUnderground, 0}));
    EXPECT_EQ(heights_at(source, 3.5, 7), Heights{3.5});
    EXPECT_EQ(
        heights_at(combine(nullptr, source_of(tube, Combine::tunnel), Combine::tunnel, 1), 0, 9),
        Heights{0});
  }
  const SourcePtr floor = source_of(TestMesh().plane({-3, -5, 3, 30}, 0), Combine::tunnel);
  const SourcePtr roofless = combine(hill, floor, Combine::tunnel, 1);
  EXPECT_EQ(heights_at(roofless, 0, 1.9), Heights{0});
  EXPECT_EQ(heights_at(roofless, 0, 3), (Heights{0, 1.5}));
}

TEST(Combine, a_crack_between_two_sources_is_closed_over_void_and_over_ground) {
  for (const double crack : {0.0, 0.0005, 0.019}) {
    for (const SourcePtr& ground : {SourcePtr(), level_ground(-6)}) {
      SourcePtr source =
          combine(ground, source_of(TestMesh().plane({0, 0, 10, 4}, 0, 0.02)), Combine::add, 1);
      source = combine(source, source_of(TestMesh().plane({10 + crack, 0, 20, 4}, 0, 0.02)),
                       Combine::add, 1);
      for (int mm = 9950; mm <= 10050; ++mm) {
        const double x = mm / 1000.0 + 1e-4;
        const std::vector<Surface> column = column_at(source, x, 2);
        ASSERT_EQ(column.size(), ground ? 2U : 1U) << crack << " " << x;
        ASSERT_NEAR(column.back().z, 0.02 * x, 1e-8);
        ASSERT_FLOAT_EQ(column.back().dzdx, 0.02F);
      }
      EXPECT_EQ(column_at(source, 10.03, 4.001).size(), ground ? 1U : 0U);
      EXPECT_EQ(column_at(source, 20.001, 2).size(), ground ? 1U : 0U);
    }
  }
}

TEST(Combine, a_column_does_not_depend_on_the_other_points) {
  SourcePtr source = combine(level_ground(0), source_of(Helix().mesh()), Combine::add, 1);
  source = combine(source, place(source_of(Garage().mesh()), {12.005, -9, 0, 10}), Combine::add, 1);
  source = combine(source, source_of(winding_road(40, 4, 0.25)), Combine::drape, 1);
  const std::vector<Point> points = scattered_over(source->bounds(), 5000);
  Columns together;
  source->sample(points, together);
  for (size_t i = 0; i < points.size(); ++i) {
    const std::vector<Surface> alone = column_at(source, points[i].x, points[i].y);
    ASSERT_EQ(alone.size(), together[i].size());
    size_t grounds = 0;
    for (size_t k = 0; k < alone.size(); ++k) {
      ASSERT_EQ(alone[k].z, together[i][k].z);
      grounds += alone[k].flags == 0 ? 1 : 0;
    }
    ASSERT_EQ(grounds, 1U);
  }
}

}  // namespace
}  // namespace underfoot::testing::stack_test
