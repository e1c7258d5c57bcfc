// What a query answers, against analytic surfaces.
#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <numbers>

#include "tests/runtime/mixed_terrain.hpp"
#include "tests/support/files.hpp"
#include "underfoot/underfoot.hpp"

extern "C" double height_from_c(const char* path, double x, double y);

namespace underfoot::testing::query_test {
namespace {

using ::testing::HasSubstr;

/// Half a height unit at each post, and the rounding of floats.
constexpr double kHeightTolerance = 1e-5;

AnalyticSheet plane(double dzdx, double dzdy, double z = 0) {
  return {[=](double x, double y) { return z + dzdx * x + dzdy * y; }};
}

void expect_normal(const uf_sample& sample, double x, double y, double z) {
  EXPECT_NEAR(sample.nx, x, 1e-4);
  EXPECT_NEAR(sample.ny, y, 1e-4);
  EXPECT_NEAR(sample.nz, z, 1e-4);
}

class Query : public ::testing::Test {
 protected:
  uf::Terrain open(const AnalyticTerrain& terrain) const {
    write_database(path, terrain);
    return uf::Terrain::open(path);
  }

  ScratchDir dir;
  std::string path = dir / "terrain.ufdb";
};

TEST_F(Query, each_wheel_gets_its_own_height_in_any_order_and_in_a_batch) {
  uf::Cursor cursor = open({{{{-10, -10, 10, 10}}}, {plane(0.1, 0.05)}}).cursor();
  const std::array x{1.5, 1.5, -1.5, -1.5}, y{0.8, -0.8, 0.8, -0.8},
      expected{0.19, 0.11, -0.11, -0.19};
  std::array order{0, 1, 2, 3};
  do {
    for (const int wheel : order) {
      EXPECT_NEAR(cursor.query(x[wheel], y[wheel]).z, expected[wheel], kHeightTolerance);
    }
  } while (std::next_permutation(order.begin(), order.end()));
  std::array<double, 4> z{};
  auto out = uf::sized<uf_samples>();
  out.z = z.data();
  EXPECT_EQ(cursor.query_batch(4, x.data(), y.data(), nullptr, out), 0U);
  EXPECT_THAT(z, ::testing::Pointwise(::testing::DoubleNear(kHeightTolerance), expected));
}

TEST_F(Query, the_normal_comes_from_the_gradient_and_not_from_an_angle) {
  for (const SurfaceKind surface : {SurfaceKind::linear, SurfaceKind::smooth}) {
    const uf_sample sample =
        open({{{{0, 0, 64, 64}, 1}}, {plane(0.5, 0)}, {}, surface}).cursor().query(3.3, 7);
    expect_normal(sample, -0.44721, 0, 0.89443);
    EXPECT_NEAR(std::acos(sample.nz) * 180 / std::numbers::pi, 26.565, 1e-3);
  }
}

TEST_F(Query, the_normal_is_the_gradient_of_the_returned_height) {
  for (const SurfaceKind surface : {SurfaceKind::linear, SurfaceKind::smooth}) {
    uf::Cursor cursor = open(mixed_terrain(surface)).cursor();
    for (int step = 0, on_an_islands_edge = 0; step < 1000; ++step) {
      // Never on a cell's edge, where a linear surface has a crease.
      const double x = kMixedCorner.x + 0.1 + step / 4.0, y = kMixedCorner.y + 50.37 + step % 80;
      const auto z = [&](double dx, double dy) { return cursor.query(x + dx, y + dy, 909).z; };
      const uf_sample sample = cursor.query(x, y, 909);
      if (std::abs(z(0.01, 0) - z(-0.01, 0)) + std::abs(z(0, 0.01) - z(0, -0.01)) > 0.1) {
        ASSERT_LT(++on_an_islands_edge, 10);
        continue;
      }
      ASSERT_NEAR(-sample.nx / sample.nz, (z(0.01, 0) - z(-0.01, 0)) / 0.02, 2e-5);
      ASSERT_NEAR(-sample.ny / sample.nz, (z(0, 0.01) - z(0, -0.01)) / 0.02, 2e-5);
      ASSERT_NEAR(std::hypot(sample.nx, sample.ny, sample.nz), 1, 2e-7);
    }
  }
}

TEST_F(Query, a_smooth_surface_is_the_b_spline_of_its_posts) {
  // The cubic B-spline of samples of x^2 is x^2 + h^2 / 3.
  const AnalyticSheet bowl{[](double x, double y) { return (x * x + x * y) / 64; }};
  uf::Cursor cursor =
      open({{{{-200, -200, 200, 200}, 1}}, {bowl}, {}, SurfaceKind::smooth}).cursor();
  for (int step = 0; step < 1000; ++step) {
    const double x = -199 + 0.397 * step, y = 150 - 0.31 * step;
    ASSERT_NEAR(cursor.query(x, y).z, (x * x + 4.0 / 3 + x * y) / 64, kHeightTolerance);
  }
}

TEST_F(Query, there_is_no_crack_at_a_zone_or_page_border) {
  uf::Cursor cursor =
      open({{{{0, 0, 64, 40}, -2}, {{64, 0, 400, 40}, 1}}, {plane(0.05, 0.02)}}).cursor();
  for (double border = 16; border < 400; border += 16) {
    for (const double x : {border - 1e-9, border, border + 1e-9}) {
      const uf_sample sample = cursor.query(x, 10);
      EXPECT_EQ(sample.status, 0U);
      EXPECT_NEAR(sample.z, 0.05 * border + 0.2, kHeightTolerance);
      expect_normal(sample, -0.04993, -0.01997, 0.99855);
    }
  }
}

TEST_F(Query, the_rim_and_grid_lines_have_ground_and_beyond_is_outside) {
  uf::Cursor cursor = open({{{{0, 0, 20, 20}}}, {plane(0.01, 0.02)}}).cursor();
  for (const auto& [x, y, z] : std::vector<std::array<double, 3>>{{19.5, 3.5, 0.265},
                                                                  {16, 16, 0.48},
                                                                  {20, 7.25, 0.345},
                                                                  {20, 20, 0.6},
                                                                  {0, 0, 0},
                                                                  {-5e-7, 20, 0.4}}) {
    const uf_sample sample = cursor.query(x, y);
    EXPECT_EQ(sample.status, 0U) << x << " " << y;
    EXPECT_NEAR(sample.z, z, kHeightTolerance);
  }
  for (const double x : {20.001, 1e9, 1e308}) {
    const uf_sample sample = cursor.query(x, 5, -100);
    EXPECT_EQ(sample.status, unsigned{UF_OUTSIDE});
    EXPECT_NEAR(sample.z, 0.3, kHeightTolerance);
    expect_normal(sample, 0, 0, 1);
  }
  EXPECT_EQ(cursor.counters().outside, 3U);
}

TEST_F(Query, the_edge_of_a_hole_is_ground_on_all_four_sides) {
  AnalyticSheet holed = plane(0.1, 0);
  holed.cell = [](double x, double y) {
    return x > 60 && x < 64 && y > 60 && y < 70 ? cell::kOutside : 4;
  };
  uf::Cursor cursor = open({{{{0, 0, 100, 100}}}, {holed}}).cursor();
  EXPECT_EQ(cursor.query(62, 65).status, unsigned{UF_OUTSIDE});
  EXPECT_EQ(cursor.query(60.00001, 65).status, unsigned{UF_OUTSIDE});
  for (const Point edge :
       {Point{60, 65}, {64, 65}, {62, 60}, {62, 70}, {60, 60}, {63.9999995, 61.5}}) {
    const uf_sample sample = cursor.query(edge.x, edge.y);
    EXPECT_EQ(sample.status, 0U) << edge.x << " " << edge.y;
    EXPECT_EQ(sample.material, 4);
    EXPECT_NEAR(sample.z, 0.1 * edge.x, kHeightTolerance);
  }
}

TEST_F(Query, map_coordinates_and_high_ground_lose_nothing) {
  const AnalyticSheet slope{[](double, double y) { return 8000 + 0.1 * (y - 5.4e6); }};
  uf::Cursor cursor =
      open({{{{5e5, 5.4e6, 503840, 5403840}}}, {slope}, {{5e5, 5.4e6}, 30}}).cursor();
  for (const double north : {0.1, 0.2, 1919.9, 3839.7}) {
    EXPECT_NEAR(cursor.query(500010, 5.4e6 + north).z, 8000 + 0.1 * north, kHeightTolerance);
  }
}

TEST_F(Query, works_at_the_furthest_cells_from_the_origin) {
  const double far = kMaxCellsFromOrigin;
  const AnalyticSheet slope{[=](double x, double y) { return 0.25 * (x - far) + 0.5 * (y + far); }};
  uf::Cursor cursor = open({{{{far - 100, -far, far, -far + 100}}}, {slope}}).cursor();
  EXPECT_EQ(cursor.query(far - 0.5, -far + 0.25).z, 0);
  EXPECT_NEAR(cursor.query(far, -far + 100).z, 50, kHeightTolerance);
  EXPECT_EQ(cursor.query(-far, far).status, unsigned{UF_OUTSIDE});
}

TEST_F(Query, takes_the_highest_surface_within_the_allowance_whatever_came_before) {
  uf::Cursor cursor = open({{{{0, 0, 10, 10}}}, {plane(0, 0, 5), plane(0, 0, 0)}}).cursor();
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(cursor.query(5, 5, 1).z, 0);
    EXPECT_EQ(cursor.query(5, 5, 6).z, 5);
    EXPECT_EQ(cursor.query(5, 5, 4.95).layer, 1);
    EXPECT_EQ(cursor.query(5, 5, 4.5).z, 5);
    EXPECT_EQ(cursor.query(5, 5, -3).z, 0);
    EXPECT_EQ(cursor.query(5, 5, -3).status, unsigned{UF_BELOW});
    EXPECT_EQ(cursor.query(5, 5, -INFINITY).status, unsigned{UF_BELOW});
  }
  cursor.set_allowance(0.01);
  EXPECT_EQ(cursor.query(5, 5, 4.95).z, 0);
  cursor.set_allowance(NAN);
  EXPECT_EQ(cursor.allowance(), 0);
}

TEST_F(Query, lists_all_sixteen_surfaces_lowest_first_within_the_capacity) {
  AnalyticTerrain terrain{{{{0, 0, 10, 10}}}, {}};
  for (int sheet = 0; sheet < kMaxSheets; ++sheet)
    terrain.sheets.push_back(plane(0, 0, 3 * (sheet * 7 % 16)));
  uf::Cursor cursor = open(terrain).cursor();
  std::array<uf_sample, UF_MAX_SURFACES> all{};
  EXPECT_EQ(cursor.query_all(1, 1, nullptr, 0), 16U);
  EXPECT_EQ(cursor.query_all(1, 1, all.data(), 2), 16U);
  EXPECT_EQ(all[2].nz, 0);
  ASSERT_EQ(cursor.query_all(1, 1, all.data(), all.size()), 16U);
  for (int layer = 0; layer < 16; ++layer) {
    EXPECT_EQ(all[layer].z, 3 * layer);
    EXPECT_EQ(all[layer].layer, layer);
    EXPECT_EQ(cursor.query(1, 1, 3 * layer + 1).layer, layer);
  }
}

TEST_F(Query, material_friction_and_a_filled_void_are_per_cell) {
  const uf::Terrain terrain = open(mixed_terrain(SurfaceKind::linear));
  uf::Cursor cursor = terrain.cursor();
  const uf_sample filled = cursor.query(kMixedCorner.x + 200, kMixedCorner.y + 30);
  EXPECT_EQ(filled.status, unsigned{UF_FILLED});
  EXPECT_EQ(filled.friction, analytic_friction(2));
  EXPECT_STREQ(terrain.material(filled.material).name, "m2");
  EXPECT_EQ(cursor.query(kMixedCorner.x + 6.49, kMixedCorner.y + 0.1).material, 0);
  EXPECT_EQ(cursor.query(kMixedCorner.x + 6.51, kMixedCorner.y + 0.1).material, 1);
  EXPECT_EQ(terrain.find_material("m9"), 9);
  EXPECT_THROW(terrain.material(14), uf::Error);
  EXPECT_THROW(terrain.find_material("tarmac"), uf::Error);
}

TEST_F(Query, bad_input_is_flagged_and_gives_no_believable_height) {
  uf::Cursor cursor = open({{{{0, 0, 10, 10}}}, {plane(0, 0, 7)}}).cursor();
  for (const auto& [x, y, z_ref] : std::vector<std::array<double, 3>>{
           {NAN, 1, 9}, {1, INFINITY, 9}, {-INFINITY, 1, 9}, {1, 1, NAN}}) {
    EXPECT_EQ(cursor.query(1, 1).z, 7);
    const uf_sample sample = cursor.query(x, y, z_ref);
    EXPECT_EQ(sample.status, unsigned{UF_BAD_INPUT});
    EXPECT_TRUE(std::isnan(sample.z));
  }
  EXPECT_EQ(cursor.counters().bad_input, 4U);
  EXPECT_EQ(cursor.counters().queries, 8U);
  cursor.set_frame(0, 0, INFINITY, 0);
  EXPECT_EQ(cursor.query(1, 1).status, unsigned{UF_BAD_INPUT});
}

TEST_F(Query, a_frame_moves_points_heights_and_normals) {
  uf::Cursor cursor = open({{{{0, 0, 200, 200}}}, {plane(0.1, 0), plane(0.1, 0, 5)}}).cursor();
  cursor.set_frame(100, 50, 10, std::numbers::pi / 2);
  // Local (4, 1) is (99, 54), where the ground is at 9.9.
  const uf_sample ground = cursor.query(4, 1, 0);
  EXPECT_NEAR(ground.z, -0.1, kHeightTolerance);
  expect_normal(ground, 0, 0.0995, 0.99504);
  std::array<uf_sample, 2> all{};
  ASSERT_EQ(cursor.query_all(4, 1, all.data(), 2), 2U);
  EXPECT_NEAR(all[1].z, 4.9, kHeightTolerance);
  cursor.set_frame(0, 0, 0, 0);
  EXPECT_NEAR(cursor.query(4, 1, 0).z, 0.4, kHeightTolerance);
}

TEST_F(Query, the_header_is_plain_c) {
  open({{{{0, 0, 10, 10}}}, {plane(0.5, 0)}});
  EXPECT_EQ(height_from_c(path.c_str(), 3, 1), 1.5);
}

TEST_F(Query, a_shorter_or_longer_struct_is_filled_as_far_as_both_sides_know) {
  const uf::Terrain terrain = open({{{{0, 0, 10, 20}}}, {plane(0, 0)}});
  std::array<uf_info, 2> memory{};
  std::memset(memory.data(), 0x55, sizeof memory);
  const uf_info untouched = memory[1];
  memory[0].struct_size = offsetof(uf_info, z_min);
  ASSERT_EQ(uf_info_get(terrain.get(), memory.data()), UF_OK);
  EXPECT_EQ(memory[0].bounds[3], 20);
  EXPECT_EQ(memory[0].pages, untouched.pages);
  memory[0].struct_size = sizeof memory;
  ASSERT_EQ(uf_info_get(terrain.get(), memory.data()), UF_OK);
  EXPECT_EQ(memory[0].posts, 11U * 21);
  EXPECT_EQ(memory[1].struct_size, untouched.struct_size);
  memory[0].struct_size = 0;
  EXPECT_EQ(uf_info_get(terrain.get(), memory.data()), UF_ERR_ARGUMENT);
  EXPECT_THAT(uf_last_error(), HasSubstr("struct_size"));
}

TEST_F(Query, opening_fails_with_a_code_a_message_and_no_handle) {
  auto* terrain = reinterpret_cast<uf_terrain*>(this);
  EXPECT_EQ(uf_open(path.c_str(), nullptr, &terrain), UF_ERR_IO);
  EXPECT_THAT(uf_last_error(), HasSubstr(path));
  EXPECT_EQ(terrain, nullptr);
  EXPECT_EQ(uf_open(nullptr, nullptr, &terrain), UF_ERR_ARGUMENT);
  EXPECT_EQ(uf_attach("nobody-serves-this", nullptr, &terrain), UF_ERR_NO_SERVER);

  open(mixed_terrain(SurfaceKind::linear));
  auto options = uf::sized<uf_options>();
  options.memory = 1 << 20;
  EXPECT_EQ(uf_open(path.c_str(), &options, &terrain), UF_ERR_MEMORY);
  EXPECT_THAT(uf_last_error(), HasSubstr("at least 3M"));
  options.memory = 3 << 20;
  EXPECT_LE(uf::Terrain::open(path, options).health().memory, options.memory);
  options.mode = 7;
  EXPECT_EQ(uf_open(path.c_str(), &options, &terrain), UF_ERR_ARGUMENT);
}

}  // namespace
}  // namespace underfoot::testing::query_test
