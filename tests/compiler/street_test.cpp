// Kerbs, barriers and rails, from a mesh through the compiler to wheels, rays, routes and verify.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "compiler/layout/layout_file.hpp"
#include "compiler/verify/verify.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/support/meshes.hpp"

namespace underfoot::testing::street_test {
namespace {

using Heights = std::vector<double>;

constexpr Box kRoad{0, 0, 4, 1};

class Street : public ::testing::Test {
 protected:
  Scene scene_of(const TestMesh& mesh, const std::string& keys = "", const std::string& more = "") {
    mesh.write_obj(dir / "street.obj");
    const std::string layout = keys + "\n[[source]]\npath = 'street.obj'\nup = 'z'\n" + more;
    return open_scene(read_layout(dir.write("street.toml", layout)), said);
  }

  ::testing::AssertionResult verifies(const CompiledScene& compiled, const Scene& scene) {
    const Verification result =
        verify(compiled.database().path(), {BuildInput(scene), {}, {}, 32}, said);
    if (result.passed()) return ::testing::AssertionSuccess();
    const Correlation found = result.correlation.value_or(Correlation{});
    return ::testing::AssertionFailure() << fmt::format(
               "off by {}; {}; {}", found.errors.max, fmt::join(found.layers.problems, "; "),
               fmt::join(result.seams.borders.problems, "; "));
  }

  static uf_ray_hit cast(const CompiledScene& compiled, Vertex origin, Vertex way) {
    auto ray = uf::sized<uf_ray>();
    std::ranges::copy(origin, ray.origin), std::ranges::copy(way, ray.direction);
    ray.length = 100;
    return uf::Terrain::open(compiled.database().path()).cursor().ray_cast(ray);
  }

  /// Of a wheel of 30 cm radius and 20 cm tread that rolls along y, with its hub 29 cm up.
  static double penetration(uf::Cursor& cursor, Point at, int model = UF_CONTACT_ENVELOPING) {
    auto wheel = uf::sized<uf_wheel>();
    wheel.hub[0] = at.x, wheel.hub[1] = at.y, wheel.hub[2] = 0.29, wheel.axle[0] = 1;
    wheel.radius = 0.3, wheel.width = 0.2, wheel.model = model;
    return cursor.wheel_contact(wheel).penetration;
  }

  /// In the frame of a mesh that was placed with kTurned.
  static uf::Cursor turned_cursor(const CompiledScene& compiled) {
    uf::Cursor cursor = uf::Terrain::open(compiled.database().path()).cursor();
    cursor.set_frame(0, 0, 0, std::numbers::pi / 9);
    return cursor;
  }

  static constexpr const char* kTurned = "place = { x = 0, y = 0, yaw_deg = 20 }\n";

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

TEST_F(Street, a_steep_kerb_on_a_bridge_keeps_its_face) {
  const Scene scene =
      scene_of(TestMesh().plane(kRoad, -5).sweep({{0, 0}, {2.03, 0}, {2.04, 0.2}, {4, 0.2}}, 0, 1));
  CompiledScene compiled(scene);
  EXPECT_NEAR(compiled.at({2.034, 0.5}).z, 0.08, 1e-4);
  EXPECT_NEAR(compiled.at({2.034, 0.5}).nz, 1 / std::hypot(1, 20), 1e-5);
  EXPECT_TRUE(verifies(compiled, scene));
}

TEST_F(Street, a_bank_is_ground_alone_under_a_bridge_and_over_a_floor_but_a_steep_roof_is_not) {
  const auto bank = [] { return TestMesh().sweep({{0, 0}, {10, 0}, {12, 4.3}, {22, 4.3}}, 0, 10); };
  for (const TestMesh& mesh :
       {bank(), bank().plane({0, 0, 22, 10}, 12), bank().plane({0, 0, 22, 10}, -9)}) {
    const uf_sample sample = CompiledScene(scene_of(mesh)).at({10.9, 5}, 2);
    EXPECT_EQ(sample.status, 0U);
    EXPECT_NEAR(sample.z, 1.935, 1e-5);
    EXPECT_NEAR(sample.nx / sample.nz, -2.15, 1e-5);
  }
  EXPECT_EQ(
      CompiledScene(scene_of(TestMesh().plane(kRoad, 0).sweep({{1, 3}, {2, 6}, {3, 3}}, 0, 1)))
          .at({1.5, 0.5})
          .z,
      0);
}

TEST_F(Street, a_wheel_that_grazes_a_kerb_meets_one_step_and_one_that_clears_it_meets_none) {
  for (const char* keys : {"", "surface = 'smooth'"}) {
    const CompiledScene compiled(
        scene_of(TestMesh().sweep({{0, 0}, {5, 0}, {5, 0.12}, {9, 0.12}}, 0, 40), keys, kTurned));
    uf::Cursor cursor = turned_cursor(compiled);
    const double drift = std::tan(std::numbers::pi / 180);
    int steps = 0;
    double last = 0;
    for (int k = 0; k < 30000; ++k) {
      const double y = 5 + k * 0.001, z = cursor.query(5 + (y - 20) * drift, y).z;
      steps += z != std::exchange(last, z) ? 1 : 0;
      for (const int model :
           {UF_CONTACT_SINGLE_POINT, UF_CONTACT_FOUR_POINT, UF_CONTACT_ENVELOPING}) {
        ASSERT_NEAR(k % 10 == 0 ? penetration(cursor, {4.89, y}, model) : 0.01, 0.01, 1e-6) << y;
      }
    }
    EXPECT_EQ(steps, 1);
    EXPECT_NEAR(last, 0.12, 1e-6);
  }
}

TEST_F(Street, an_enveloping_tyre_rides_on_a_kerb_and_spans_a_groove_along_its_tread) {
  const std::vector<Point> profile{{0, 0},    {2, 0}, {2, -0.04}, {2.08, -0.04},
                                   {2.08, 0}, {3, 0}, {3, -0.04}, {3.5, -0.04},
                                   {3.5, 0},  {5, 0}, {5, 0.05},  {9, 0.05}};
  const CompiledScene compiled(scene_of(TestMesh().sweep(profile, 0, 10), "", kTurned));
  uf::Cursor cursor = turned_cursor(compiled);
  for (int k = 0; k < 60; ++k)
    EXPECT_NEAR(penetration(cursor, {1.741 + 0.01 * k, 5}), 0.01, 1e-5) << k;
  EXPECT_NEAR(penetration(cursor, {3.25, 5}), -0.03, 1e-5)
      << "it drops into a trench that is wider than itself";
  for (int k = 0; k < 30; ++k)
    EXPECT_NEAR(penetration(cursor, {4.902 + 0.01 * k, 5}), 0.06, 1e-5) << k;
}

TEST_F(Street, rays_meet_walls_and_undersides) {
  const CompiledScene compiled(scene_of(TestMesh()
                                            .plane({0, 0, 30, 10}, 0)
                                            .part("house", "rock")
                                            .block({10, 2, 20, 8}, 0, 3)
                                            .block({22, 2, 26, 8}, 4, 4.5)));
  const uf_ray_hit wall = cast(compiled, {2, 5, 1.5}, {1, 0, 0});
  EXPECT_NEAR(wall.distance, 8, 1e-6);
  EXPECT_EQ(std::tuple(wall.hit, wall.wall, wall.from_below, wall.status), std::tuple(1, 1, 0, 0U));
  EXPECT_THAT(wall.normal, ::testing::ElementsAre(-1, 0, 0));
  EXPECT_EQ(wall.material, UF_MATERIAL_ROCK);
  EXPECT_EQ(cast(compiled, {15, 5, 1.5}, {1, 0, 0}).from_below, 1);
  const uf_ray_hit underside = cast(compiled, {23, 5, 1}, {0, 0, 1});
  EXPECT_NEAR(underside.distance, 3, 1e-6);
  EXPECT_EQ(std::tuple(underside.wall, underside.from_below, underside.normal[2]),
            std::tuple(0, 1, 1.0));
}

TEST_F(Street, rays_do_not_meet_what_a_later_source_took_away) {
  TestMesh().plane({8, 2, 12, 8}, -0.5).write_obj(dir / "pit.obj");
  for (const char* later :
       {"path = 'pit.obj'\nup = 'z'", "path = 'pit.obj'\nup = 'z'\ncombine = 'replace'",
        "path = 'pit.obj'\nup = 'z'\ncombine = 'drape'",
        "course = 'pothole'\ndepth = 0.5\nlength = 4\nwidth = 4\nplace = { x = 8, y = 5 }"}) {
    const Scene scene =
        scene_of(TestMesh().plane({0, 0, 30, 10}, 0), "", std::string("[[source]]\n") + later);
    const CompiledScene compiled(scene);
    EXPECT_NEAR(cast(compiled, {10.1, 5.1, 2}, {0, 0, -1}).distance, 2.5, 1e-5) << later;
    EXPECT_NEAR(cast(compiled, {7.99, 5.1, 2}, {0, 0, -1}).distance, 2, 1e-5) << later;
    EXPECT_TRUE(verifies(compiled, scene)) << later;
  }
}

TEST_F(Street, a_route_goes_round_a_house_and_a_thin_wall_but_over_a_kerb) {
  const auto ground = [] {
    return TestMesh().sweep({{0, 0}, {6.3, 0}, {6.3, 0.15}, {30, 0.15}}, 0, 16);
  };
  for (const TestMesh& mesh :
       {ground().block({10, 2, 20, 8}, 0, 3),
        ground().polygon({{15.3, 0, 0}, {15.3, 8, 0}, {15.3, 8, 1}, {15.3, 0, 1}})}) {
    const CompiledScene compiled(scene_of(mesh));
    auto request = uf::sized<uf_route_request>();
    request.from[0] = 2, request.from[1] = 5, request.to[0] = 28, request.to[1] = 5;
    const auto route = uf::Terrain::open(compiled.database().path()).route(request);
    for (size_t k = 0; k < route->points; ++k) {
      EXPECT_TRUE(std::abs(route->x[k] - 15.3) > 1 || route->y[k] > 8.4)
          << route->x[k] << ", " << route->y[k];
    }
    EXPECT_LT(route->length, 32);
  }
}

TEST_F(Street, a_garage_of_twelve_decks_with_kerbs_and_parapets_needs_no_options) {
  const Garage garage{12};
  TestMesh mesh = garage.mesh();
  for (int level = 0; level < garage.levels; ++level) {
    const double z = level * garage.storey;
    mesh.block({0, 0.2, 30, 0.7}, z, z + 0.15).block({0, 0, 30, 0.2}, z, z + 0.9);
  }
  const Scene scene = scene_of(mesh, "", kTurned);
  const CompiledScene compiled(scene);
  uf::Cursor cursor = turned_cursor(compiled);
  for (int level = 0; level < garage.levels; ++level) {
    const double z = level * garage.storey;
    for (const auto& [y, top] :
         {std::pair{0.198, 0.9}, {0.202, 0.15}, {0.698, 0.15}, {0.702, 0.0}}) {
      EXPECT_NEAR(cursor.query(11.1, y, z + 1).z, z + top, 1e-5) << level << ", " << y;
    }
  }
  EXPECT_EQ(said.warnings, "");
  EXPECT_TRUE(verifies(compiled, scene));
}

TEST_F(Street, a_smooth_surface_rounds_a_gentle_crease_within_the_tolerance) {
  const Scene scene =
      scene_of(TestMesh().sweep({{0, 0}, {3, 0}, {6, 0.15}, {6, 0.3}, {9, 0.3}}, 0, 4),
               "surface = 'smooth'", kTurned);
  const CompiledScene compiled(scene);
  uf::Cursor cursor = turned_cursor(compiled);
  for (int k = 1; k < 5998; ++k) {
    const double x = k * 0.001;
    ASSERT_NEAR(cursor.query(x, 2).z, std::max(0.0, 0.05 * (x - 3)), 0.001) << x;
    ASSERT_NEAR(cursor.query(x, 2).nx, cursor.query(x + 0.001, 2).nx, 0.002) << x;
  }
  EXPECT_NEAR(cursor.query(6.001, 2).z, 0.3, 1e-5);
  EXPECT_TRUE(verifies(compiled, scene));
}

TEST_F(Street, a_tolerance_lets_posts_hold_a_dense_scan_but_not_its_rim) {
  TestMesh scan;
  const auto at = [](int i, int j) {
    return Vertex{i * 0.05, j * 0.05, 0.2 * std::sin(i / 30.0) * std::cos(j / 40.0)};
  };
  for (int k = 0; k < 100 * 100; ++k)
    scan.polygon({at(k % 100, k / 100), at(k % 100 + 1, k / 100), at(k % 100 + 1, k / 100 + 1),
                  at(k % 100, k / 100 + 1)});
  const Scene scene = scene_of(scan, "tolerance = 0.005", kTurned);
  const CompiledScene compiled(scene);
  EXPECT_LT(5 * compiled.database().file_bytes(),
            CompiledScene(scene_of(scan, "", kTurned)).database().file_bytes());
  EXPECT_EQ(turned_cursor(compiled).query(4.999, 2).status, 0U);
  EXPECT_EQ(turned_cursor(compiled).query(5.001, 2).status, UF_OUTSIDE);
  EXPECT_TRUE(verifies(compiled, scene));
}

TEST_F(Street, land_cover_changes_at_the_border_of_its_polygon) {
  dir.write("lawn.geojson",
            R"({"type": "Polygon", "coordinates": [[[1, 1], [19, 4], [3, 9], [1, 1]]]})");
  const Scene scene =
      scene_of(TestMesh().plane({0, 0, 20, 10}, 0), "crs = 'EPSG:32632'",
               "[[landcover]]\npath = 'lawn.geojson'\ncrs = 'EPSG:32632'\nmaterial = 'grass'");
  CompiledScene compiled(scene);
  for (int k = 1; k < 180; ++k) {
    EXPECT_EQ(compiled.at({1 + k * 0.1, 1.001 + k / 60.0}).material, UF_MATERIAL_GRASS) << k;
    EXPECT_EQ(compiled.at({1 + k * 0.1, 0.999 + k / 60.0}).material, UF_MATERIAL_DIRT) << k;
  }
  EXPECT_TRUE(verifies(compiled, scene));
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
      EXPECT_NEAR(compiled.at({2 + p.x, p.y}).z, std::sqrt(0.01 - p.x * p.x), 0.1 / facets * 0.5)
          << p.x;
    });
  }
}

TEST_F(Street, verify_accepts_a_corner_where_three_heights_meet) {
  TestMesh mesh;
  mesh.plane(kRoad, 0).plane({1, 0.46, 2.08, 1}, 0.12).plane({2.08, 0.46, 3, 1}, 0.26);
  const Scene scene = scene_of(mesh);
  EXPECT_TRUE(verifies(CompiledScene(scene), scene));
}

}  // namespace
}  // namespace underfoot::testing::street_test
