// Kerbs, barriers and rails, from a mesh through the scanner and the compiler to verify.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "compiler/layout/layout_file.hpp"
#include "compiler/plan/steps.hpp"
#include "compiler/verify/mesh_check.hpp"
#include "compiler/verify/verify.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/support/meshes.hpp"

namespace underfoot::testing::street_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Heights = std::vector<double>;

constexpr Box kRoad{0, 0, 4, 1};

class Street : public ::testing::Test {
 protected:
  Scene scene_of(const TestMesh& mesh, const std::string& keys = "") {
    mesh.write_obj(dir / "street.obj");
    const std::string layout = keys + "\n[[source]]\npath = 'street.obj'\nup = 'z'\n";
    return open_scene(read_layout(dir.write("street.toml", layout)), said);
  }

  ::testing::AssertionResult verifies(const CompiledScene& compiled, const Scene& scene) {
    const Verification result =
        verify(compiled.database().path(), {BuildInput(scene), 0.01, {}, 32}, said);
    if (result.passed()) return ::testing::AssertionSuccess();
    const Correlation found = result.correlation.value_or(Correlation{});
    return ::testing::AssertionFailure() << fmt::format(
               "off by {}; {}; {}", found.errors.max, fmt::join(found.layers.problems, "; "),
               fmt::join(result.seams.borders.problems, "; "));
  }

  ScratchDir dir;
  Transcript said;
};

TEST_F(Street, the_road_goes_on_under_a_steep_face_that_stands_on_it) {
  const std::vector<Point> kerb{{2, 0}, {2.06, 0.15}, {3, 0.15}};
  const std::vector<Point> barrier{{2, 0}, {2.4, 0.9}, {2.6, 0.9}, {3, 0}};
  const std::vector<Point> leaning_wall{{2.4, 0}, {2, 2}, {3, 2}};
  const std::vector<Point> rail{{2.4, 0.4}, {2, 0.5}, {2.4, 1.3}, {2.6, 1.3}};
  for (const auto& profile : {kerb, barrier, leaning_wall, rail}) {
    const Scene scene = scene_of(TestMesh().plane(kRoad, 0).sweep(profile, 0, 1));
    for (double x = 2.005; x < profile[profile.size() - 2].x - 0.2 || x < 2.06; x += 0.01) {
      EXPECT_THAT(heights_at(scene.surfaces, x, 0.5), ::testing::Contains(0)) << x;
    }
    CompiledScene compiled(scene);
    for_each_point({1.5, 0.1, 2.9, 0.9}, 41, [&](Point p) {
      EXPECT_EQ(compiled.at(p).status & (UF_OUTSIDE | UF_FILLED), 0U) << p.x;
    });
    EXPECT_TRUE(verifies(compiled, scene));
  }
}

TEST_F(Street, a_wheel_beside_a_barrier_stays_on_its_deck) {
  for (const char* keys : {"", "surface = 'smooth'"}) {
    TestMesh mesh;
    mesh.plane(kRoad, 0).plane(kRoad, 5);
    mesh.sweep({{2.04, 5}, {2.44, 5.9}, {2.64, 5.9}, {3.04, 5}}, 0, 1);
    const Scene scene = scene_of(mesh, keys);
    CompiledScene compiled(scene);
    for_each_point({1.5, 0.1, 2.1, 0.9}, 31,
                   [&](Point p) { EXPECT_NEAR(compiled.at(p, 5).z, 5, kRounding) << p.x; });
    EXPECT_TRUE(verifies(compiled, scene));
  }
}

TEST_F(Street, a_kerb_that_is_almost_sheer_is_a_step_at_half_its_height) {
  const Scene scene = scene_of(TestMesh().sweep({{0, 0}, {2.03, 0}, {2.04, 0.2}, {4, 0.2}}, 0, 1));
  EXPECT_EQ(heights_at(scene.surfaces, 2.034, 0.5), Heights{0});
  EXPECT_EQ(heights_at(scene.surfaces, 2.036, 0.5), Heights{0.2});
  const CompiledScene compiled(scene);
  EXPECT_EQ(compiled.terrain().lattice.spacing(compiled.terrain().finest_level), 0.125);
  EXPECT_TRUE(verifies(compiled, scene));
}

TEST_F(Street, a_low_step_beside_a_decks_edge_is_not_carried_on_as_a_slope) {
  TestMesh mesh;
  mesh.plane(kRoad, 0).plane({2.04, 0, 2.1, 1}, 2.1).plane({2.1, 0, 3, 1}, 2);
  const Scene scene = scene_of(mesh);
  CompiledScene compiled(scene);
  for_each_point({2.001, 0.1, 2.3, 0.9}, 31,
                 [&](Point p) { EXPECT_NEAR(compiled.at(p).z, 2.05, 0.05 + kRounding) << p.x; });
  EXPECT_TRUE(verifies(compiled, scene));
}

TEST_F(Street, a_cell_that_is_made_up_past_the_rim_does_not_bend_the_ground) {
  TestMesh mesh;
  mesh.plane({0, 0, 1, 1}, 0).plane({2.01, 0.4, 3, 1}, 0);
  mesh.polygon({{1.9, 0.3, 0.05}, {3, 0.3, 0.05}, {3, 0.4, 0}, {2.01, 0.4, 0}});
  CompiledScene compiled(scene_of(mesh, "min_spacing = 0.125"));
  EXPECT_NEAR(compiled.at({2.011, 0.501}).z, 0, 0.01);
}

TEST_F(Street, a_face_over_a_road_that_runs_on_is_no_kerb_whatever_ends_near_it) {
  TestMesh mesh;
  mesh.plane(kRoad, 0).plane({1.9, 0, 1.98, 1}, 0).sweep({{2, 0}, {2.06, 0.15}, {3, 0.15}}, 0, 1);
  EXPECT_EQ(heights_at(scene_of(mesh).surfaces, 2.03, 0.5), Heights{0});
}

TEST_F(Street, a_half_round_obstacle_keeps_its_shape_down_to_its_feet) {
  for (const int facets : {8, 20}) {
    std::vector<Point> profile{{0, 0}};
    for (int k = 0; k <= facets; ++k) {
      const double angle = k * std::numbers::pi / facets;
      profile.push_back({2 - 0.1 * std::cos(angle), 0.1 * std::sin(angle)});
    }
    profile.push_back({4, 0});
    CompiledScene compiled(scene_of(TestMesh().sweep(profile, 0, 1)));
    for_each_point({-0.09, 0.2, 0.09, 0.8}, 18, [&](Point p) {
      EXPECT_NEAR(compiled.at({2 + p.x, p.y}).z, std::sqrt(0.01 - p.x * p.x), 0.012) << p.x;
    });
  }
}

TEST_F(Street, verify_accepts_a_corner_where_three_heights_meet) {
  TestMesh mesh;
  mesh.plane(kRoad, 0).plane({1, 0.46, 2.08, 1}, 0.12).plane({2.08, 0.46, 3, 1}, 0.26);
  const Scene scene = scene_of(mesh);
  EXPECT_TRUE(verifies(CompiledScene(scene), scene));
}

TEST_F(Street, a_step_beside_a_seam_reaches_one_fine_cell_across_it) {
  const Scene scene = scene_of(TestMesh().plane(kRoad, 0).sweep({{1.5, 0.365}, {1.95, 0.14}}, 0, 1),
                               "[[zone]]\nname = 'a'\nbounds = [2.25, 0, 3, 1]\nspacing = 0.0625");
  CompiledScene compiled(scene);
  EXPECT_NEAR(compiled.at({2.063, 0.5}).z, 0, kRounding);
  EXPECT_TRUE(verifies(compiled, scene));
}

TEST_F(Street, a_low_step_is_found_behind_a_crease) {
  TestMesh mesh;
  mesh.sweep({{0, 0}, {2.03, 0}, {2.06, 0.05}, {2.09, 0}, {4, 0}}, 0, 1);
  mesh.plane({2.1, 0.51, 2.11, 0.52}, 0.008);
  const Scene scene = scene_of(mesh);
  const auto step =
      StepFinder(*scene.surfaces, 0.0025).find_narrow({2.06, 0.6}, {2, 0.5, 2.125, 0.625});
  EXPECT_NEAR(step.value_or(Step{}).height, 0.008, 1e-6);
}

TEST_F(Street, compile_warns_where_verify_would_fail_and_a_finer_zone_mends_it) {
  TestMesh mesh;
  mesh.sweep({{0, 0}, {2, 0}, {2.06, 0.1}, {2.12, 0}, {4, 0}}, 0, 1);
  const auto warning = [&](const std::string& keys, bool passes) {
    const Scene scene = scene_of(mesh, "min_spacing = 0.125\n" + keys);
    const CompiledScene compiled(scene);
    EXPECT_EQ(static_cast<bool>(verifies(compiled, scene)), passes);
    Transcript told;
    warn_where_meshes_stray(scene, compiled.database().path(), 0, told);
    return told.warnings;
  };
  EXPECT_THAT(warning("", false), AllOf(HasSubstr("at (2.060, "), HasSubstr("[[zone]]")));
  EXPECT_EQ(warning("[[zone]]\nname = 'ridge'\nbounds = [1.9, 0, 2.2, 1]\nspacing = 0.004", true),
            "");
}

}  // namespace
}  // namespace underfoot::testing::street_test
