// Meshes and roads from their files, through the compiler, to the wheel.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>
#include <sstream>

#include "compiler/compile.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/verify/verify.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/compiler/ray_oracle.hpp"
#include "tests/support/files.hpp"
#include "tests/support/roads.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing::levels_test {
namespace {

/// Heights on disk are rounded by up to half of this.
constexpr double kRounding = 1e-3;

class CompiledLevels : public ::testing::Test {
 protected:
  uf::Cursor compiled(const std::string& layout) {
    Reporter silent;
    scene = open_scene(read_layout(dir.write("site.toml", layout)), silent);
    compile(scene, dir / "site.ufdb", {}, silent);
    terrain = uf::Terrain::open(dir / "site.ufdb");
    return terrain->cursor();
  }

  std::string source(const TestMesh& mesh) {
    return source(mesh.write_obj(dir / fmt::format("mesh{}.obj", files++))) + "up = 'z'\n";
  }
  static std::string source(const std::filesystem::path& path) {
    return fmt::format("[[source]]\npath = '{}'\n", path.string());
  }
  /// Posts 2 m apart, from (-40, -40) to (40, 40).
  std::string dem(const std::function<double(double, double)>& height) {
    std::string text = "ncols 41\nnrows 41\nxllcenter -40\nyllcenter -40\ncellsize 2\n";
    for (int y = 40; y >= -40; y -= 2) {
      for (int x = -40; x <= 40; x += 2)
        text += fmt::format("{:.6f}{}", height(x, y), x < 40 ? ' ' : '\n');
    }
    return source(dir.write("dem.asc", text));
  }

  ScratchDir dir;
  int files = 0;
  Scene scene;
  std::optional<uf::Terrain> terrain;
};

/// Rolls a wheel along `way` in 5 mm steps, feeding its height back as z_ref. It must stay within
/// `tolerance` of the way, and never rise or fall by more than `max_gradient` allows.
::testing::AssertionResult rolls_along(uf::Cursor& cursor, const std::vector<Vertex>& way,
                                       double tolerance, double max_gradient) {
  constexpr double kStep = 0.005;
  double z = cursor.query(way[0][0], way[0][1], way[0][2]).z;
  for (size_t leg = 1; leg < way.size(); ++leg) {
    const Vertex &a = way[leg - 1], &b = way[leg];
    const int steps = static_cast<int>(std::ceil(std::hypot(b[0] - a[0], b[1] - a[1]) / kStep));
    for (int i = 1; i <= steps; ++i) {
      const auto at = [&](int axis) { return a[axis] + (b[axis] - a[axis]) * i / steps; };
      const uf_sample ground = cursor.query(at(0), at(1), z);
      if (ground.status != 0 || !(std::abs(ground.z - at(2)) <= tolerance) ||
          std::abs(ground.z - z) > max_gradient * kStep + 1e-4) {
        return ::testing::AssertionFailure() << fmt::format(
                   "at ({:.4f}, {:.4f}) the wheel goes from {:.5f} to {:.5f}, not {:.5f}; status "
                   "{}",
                   at(0), at(1), z, ground.z, at(2), ground.status);
      }
      z = ground.z;
    }
  }
  return ::testing::AssertionSuccess();
}

std::vector<Vertex> there_and_back(std::vector<Vertex> way) {
  const std::vector<Vertex> back(way.rbegin() + 1, way.rend());
  way.insert(way.end(), back.begin(), back.end());
  return way;
}

TEST_F(CompiledLevels, a_query_takes_the_highest_surface_within_reach_whatever_came_before) {
  uf::Cursor cursor =
      compiled(source(TestMesh().plane({0, 0, 20, 20}, 0).block({5, 0, 15, 20}, 4.5, 5)));
  for (const double before : {-3.0, 1.0, 6.0}) {
    for (const auto& [z_ref, z] : {std::pair(1.0, 0.0), {6, 5}, {4.95, 5}, {-3, 0}}) {
      cursor.query(10, 10, before);
      const uf_sample ground = cursor.query(10, 10, z_ref);
      EXPECT_EQ(ground.z, z);
      EXPECT_EQ(ground.layer, z > 0 ? 1 : 0);
      EXPECT_EQ(ground.status, z_ref < 0 ? uint32_t{UF_BELOW} : 0U);
    }
  }
}

TEST_F(CompiledLevels, a_wall_does_not_bend_the_normals_of_the_road) {
  TestMesh mesh;
  mesh.plane({0, 0, 10, 3}, 0).polygon({{0, 3, 0}, {10, 3, 0}, {10, 3, 1}, {0, 3, 1}});
  uf::Cursor cursor = compiled(source(mesh));
  for (const double y : {2.5, 2.99}) {
    const uf_sample ground = cursor.query(5, y);
    EXPECT_EQ(ground.z, 0);
    EXPECT_EQ(ground.nz, 1);
    EXPECT_EQ(ground.status, 0U);
  }
}

TEST_F(CompiledLevels, two_road_pieces_meet_without_a_bump_even_across_a_crack) {
  for (const double crack : {0.0, 0.004}) {
    const std::string west = source(TestMesh().plane({0, 0, 10 - crack, 4}, 0, 0.02));
    uf::Cursor cursor = compiled(west + source(TestMesh().plane({10 + crack, 0, 20, 4}, 0, 0.02)));
    for (int mm = -2000; mm <= 2000; ++mm) {
      const double x = 9 + std::abs(mm) / 1000.0;
      const uf_sample ground = cursor.query(x, 2, 0.2);
      if (std::abs(std::abs(x - 10) - crack) > 1.5e-3) {
        ASSERT_EQ(ground.status, std::abs(x - 10) < crack ? UF_FILLED : 0) << x;
      }
      ASSERT_NEAR(ground.z, 0.02 * x, kRounding / 2);
      ASSERT_NEAR(ground.nx, -0.02, 1e-3);
      ASSERT_NEAR(ground.ny, 0, 1e-3);
    }
  }
}

TEST_F(CompiledLevels, a_placement_reaches_queries_and_bounds) {
  uf::Cursor cursor = compiled(source(TestMesh().plane({0, 0, 10, 10}, 2, 0.1)) +
                               "place = { x = 100, y = 50, yaw_deg = 90 }\n");
  const uf_sample ground = cursor.query(99, 54);
  EXPECT_NEAR(ground.z, 2.4, kRounding / 2);
  EXPECT_NEAR(ground.nx, 0, 1e-3);
  EXPECT_NEAR(ground.ny, -0.0995, 1e-3);
  EXPECT_EQ(cursor.query(4, 1).status, uint32_t{UF_OUTSIDE});
  EXPECT_EQ(cursor.query(101, 54).status, uint32_t{UF_OUTSIDE});
  EXPECT_THAT(terrain->info().bounds, ::testing::ElementsAre(90, 50, 100, 60));
}

TEST_F(CompiledLevels, a_small_ridge_among_huge_triangles_is_there_all_along) {
  uf::Cursor cursor = compiled(source(
      TestMesh().sweep({{-300, 0}, {37.2, 0}, {37.3, 0.1}, {37.4, 0}, {300, 0}}, -100, 100)));
  for (int y = -99; y < 100; ++y) ASSERT_NEAR(cursor.query(37.3, y + 0.37).z, 0.1, 0.03) << y;
}

TEST_F(CompiledLevels, a_wheel_climbs_a_garage_and_comes_down) {
  const Garage garage;
  uf::Cursor cursor = compiled(source(garage.mesh()));
  EXPECT_TRUE(rolls_along(cursor, there_and_back(garage.way_up()), 0.01, 0.16));
  EXPECT_EQ(cursor.query(15, 10).layer, 4);
}

TEST_F(CompiledLevels, a_wheel_climbs_a_three_turn_helix_and_comes_down) {
  const Helix helix;
  std::vector<Vertex> way;
  way.reserve(helix.turns * helix.segments + 1);
  for (int i = 0; i < helix.turns * helix.segments; ++i) {
    way.push_back(helix.centre(static_cast<double>(i) / helix.segments));
  }
  way.insert(way.begin(), {way[0][0], -4, 0});
  for (const char* surface : {"linear", "smooth"}) {
    uf::Cursor cursor = compiled(fmt::format("surface = '{}'\n", surface) + source(helix.mesh()));
    EXPECT_TRUE(rolls_along(cursor, there_and_back(way), 0.02, 0.12)) << surface;
  }
}

TEST_F(CompiledLevels, a_wheel_goes_through_a_tunnel_in_a_hill_and_another_over_it) {
  const auto hill = [](double, double y) { return std::clamp(15 - std::abs(y) / 2, 0.0, 10.0); };
  const TestMesh tube = TestMesh().sweep({{-3, 0}, {3, 0}, {3, 4}, {-3, 4}, {-3, 0}}, -33, 33);
  uf::Cursor cursor = compiled(dem(hill) + source(tube) +
                               "combine = 'tunnel'\nplace = { x = 0.3, yaw_deg = 10 }\n");
  const Point ahead{-std::sin(std::numbers::pi / 18), std::cos(std::numbers::pi / 18)};
  for (const double x : {-2.0, 0.3, 2.5}) {
    const Vertex from{x - 38 * ahead.x, -38 * ahead.y, 0}, to{x + 38 * ahead.x, 38 * ahead.y, 0};
    EXPECT_TRUE(rolls_along(cursor, there_and_back({from, to}), kRounding, 0));
  }
  EXPECT_TRUE(
      rolls_along(cursor, {{-20, 16, 7}, {20, 16, 7}, {20, 10, 10}, {-20, 0, 10}}, 0.01, 0.51));
}

TEST_F(CompiledLevels, a_draped_road_keeps_its_cobbles_and_leaves_the_ground_alone) {
  const auto slope = [](double x, double y) { return 100 + x / 8 + y / 16; };
  const TestRoad road = winding_road(20, 2, 1.0 / 64);
  uf::Cursor cursor =
      compiled(dem(slope) + source(road.write(dir / "road.crg")) +
               "combine = 'drape'\nmaterial = 'cobble'\nplace = { x = 3, y = -7, yaw_deg = 90 }\n");
  const std::vector<Point> line = road.centre_line();
  for (size_t i = 5; i + 5 < line.size(); ++i) {
    const double x = 3 - line[i].y, y = line[i].x - 7;
    const uf_sample ground = cursor.query(x, y);
    ASSERT_NEAR(ground.z, slope(x, y) + road.height(static_cast<double>(i) * road.du, 0), 1e-3)
        << i;
    ASSERT_EQ(ground.material, terrain->find_material("cobble"));
    ASSERT_NEAR(cursor.query(x + 1.3, y).z, slope(x + 1.3, y), kRounding) << i;
  }
}

TEST_F(CompiledLevels, real_roads_are_within_the_error_that_verify_reports) {
  SKIP_WITHOUT_REAL_DATA();
  std::string table = read_file(real_data() / "crg/expected.csv");
  std::replace(table.begin(), table.end(), ',', ' ');
  std::istringstream rows(table.substr(table.find('\n')));
  std::optional<uf::Cursor> cursor;
  std::string file, current;
  double reported = 0;
  size_t count = 0;
  for (double x = 0, y = 0, z = 0; rows >> file >> x >> y >> z; ++count) {
    if (std::exchange(current, file) != file) {
      cursor =
          compiled(source(real_data() / (file.starts_with("hand") ? "crg/crg-txt" : "crg") / file));
      VerifyOptions options;
      options.against.emplace(scene);
      options.map_side = 64;
      Reporter silent;
      const Correlation found = verify(dir / "site.ufdb", options, silent).correlation.value();
      EXPECT_TRUE(found.layers.passed()) << file;
      reported = found.errors.max;
      EXPECT_LT(reported, 0.03) << file;
    }
    EXPECT_NEAR(cursor->query(x, y).z, z, reported + 1e-6) << file << " " << x << " " << y;
  }
  EXPECT_EQ(count, 96U);
}

/// Over and under the cloverleaf's overpass, and up the garage from its
/// lowest deck to its highest.
std::vector<std::vector<Vertex>> ways_through(const RealMesh& real, const RayOracle& oracle) {
  std::vector<Vertex> way;
  if (real.file == "cloverleaf.obj") {
    for (int y = -480; y <= 480; ++y) {
      const Point p{6.9, y / 4.0};
      if (const auto levels = oracle.levels(p, 0)) way.push_back({p.x, p.y, levels->back()});
    }
    return {way, {{-120, 6.9, 0}, {120, 6.9, 0}}};
  }
  if (!real.file.starts_with("parking_garage")) return {};
  for (const double z : {0, 4, 8, 12}) {
    way.insert(way.end(), {{0, -17.5, z},
                           {5, -17.5, z},
                           {15, -17.5, z + 2},
                           {20, -17.5, z + 2},
                           {20, 21.5, z + 2},
                           {15, 21.5, z + 2},
                           {5, 21.5, z + 4},
                           {0, 21.5, z + 4}});
  }
  way.insert(way.end(), {{0, -17.5, 16}, {5, -17.5, 16}, {15, -17.5, 18}, {20, -17.5, 18}});
  return {way};
}

class RealMeshLevels : public CompiledLevels, public ::testing::WithParamInterface<size_t> {};

TEST_P(RealMeshLevels, are_those_of_exact_rays_and_carry_a_wheel) {
  SKIP_WITHOUT_REAL_DATA();
  const RealMesh& real = real_meshes()[GetParam()];
  uf::Cursor cursor =
      compiled(source(real_data() / "mesh" / real.file) + (real.units ? "units = 'inch'\n" : ""));
  const RayOracle oracle(real);
  size_t compared = 0, stacked = 0;
  for (const Point p : scattered_over(oracle.bounds(), 10000)) {
    const auto expected = oracle.levels(p, 0.002);
    if (!expected) continue;
    ++compared;
    stacked += expected->size() > 1 ? 1 : 0;
    uf_sample samples[UF_MAX_SURFACES];
    std::vector<double> heights;
    for (size_t i = 0, count = cursor.query_all(p.x, p.y, samples, UF_MAX_SURFACES); i < count;
         ++i) {
      if (samples[i].status != UF_OUTSIDE) heights.push_back(samples[i].z);
    }
    EXPECT_THAT(heights, ::testing::Pointwise(::testing::DoubleNear(kRounding), *expected))
        << "at " << p.x << ", " << p.y;
  }
  EXPECT_GT(compared, 9000U);
  EXPECT_GT(stacked, 30U);
  for (const std::vector<Vertex>& way : ways_through(real, oracle)) {
    EXPECT_TRUE(rolls_along(cursor, there_and_back(way), 0.03, 0.25));
  }
}

// The first five have levels above each other.
INSTANTIATE_TEST_SUITE_P(Files, RealMeshLevels, ::testing::Range<size_t>(0, 5),
                         [](const auto& info) {
                           std::string name =
                               std::filesystem::path(real_meshes()[info.param].file).stem();
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace underfoot::testing::levels_test
