#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "format/database_writer.hpp"
#include "format/world/world.hpp"
#include "tests/runtime/stepped_terrain.hpp"
#include "tests/support/files.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::endless_test {
namespace {

using world::Recipe;

class Endless : public ::testing::TestWithParam<int> {
 protected:
  Endless() { write(description()); }

  TerrainDescription description() const {
    std::vector<Material> materials;
    for (int id = 0; id <= UF_MATERIAL_WATER; ++id) {
      materials.push_back(
          {"m" + std::to_string(id), 0.05F * static_cast<float>(id + 1), 0.05F, 0.01F, 0, {}});
    }
    return describe_world(recipe_, materials);
  }
  void write(const TerrainDescription& terrain) const { DatabaseWriter(path_, terrain).commit(); }

  uf::Terrain open(int mode) const {
    auto options = uf::sized<uf_options>();
    options.mode = mode;
    options.memory = 8 << 20;
    return uf::Terrain::open(path_, options);
  }

  /// Straight from the generator, one cell at a time.
  std::pair<double, uint16_t> truth(double x, double y) {
    const double u = x / recipe_.spacing(), v = y / recipe_.spacing();
    const auto cell =
        world_.cell(static_cast<int32_t>(std::floor(u)), static_cast<int32_t>(std::floor(v)));
    const double a = u - std::floor(u), b = v - std::floor(v);
    const auto& z = cell.posts;
    return {std::lerp(std::lerp<double>(z[0], z[1], a), std::lerp<double>(z[2], z[3], a), b) *
                kHeightUnit,
            cell.material};
  }

  /// Within 10,000 km of the origin.
  Point anywhere() { return {(random_.unit() - 0.5) * 2e7, (random_.unit() - 0.5) * 2e7}; }

  const Recipe recipe_{77, GetParam(), 100 << 16, 15 << 16, 0};
  world::World world_{recipe_};
  world::Random random_{1};
  testing::ScratchDir folder_;
  const std::filesystem::path path_ = folder_ / "world.ufdb";
};

TEST_P(Endless, blocking_mode_is_exact_anywhere_and_after_eviction) {
  const uf::Terrain terrain = open(UF_MODE_BLOCKING);
  uf::Cursor cursor = terrain.cursor();
  const double first = cursor.query(-3.3, 7.7).z;
  Point p;
  for (int k = 0; k < 500; ++k) {
    p = k % 25 == 0 ? anywhere() : Point{p.x + 64 * recipe_.spacing(), p.y - 0.37};
    const uf_sample sample = cursor.query(p.x, p.y);
    const auto [z, material] = truth(p.x, p.y);
    ASSERT_EQ(sample.status, 0U);
    ASSERT_NEAR(sample.z, z, 1e-6);
    ASSERT_EQ(sample.material, material);
  }
  EXPECT_GT(terrain.health().pages_evicted, 0U);
  EXPECT_EQ(cursor.query(-3.3, 7.7).z, first);
}

uf_sample top_at(uf_cursor* cursor, double x, double y) {
  uf_sample sample;
  uf_query(cursor, x, y, uf::kTop, &sample);
  return sample;
}

TEST_P(Endless, a_miss_is_flagged_and_within_its_error) {
  // A loader that runs could bring the page in the middle of a query.
  testing::SteppedTerrain idle(path_, kDefaultMemory / 16);
  uf_cursor* cursor = idle.new_cursor();
  int same_material = 0;
  for (int k = 0; k < 200; ++k) {
    const Point p = anywhere();
    const uf_sample sample = top_at(cursor, p.x, p.y);
    const auto [z, material] = truth(p.x, p.y);
    ASSERT_EQ(sample.status, UF_COARSE);
    ASSERT_NEAR(sample.z, z, sample.error);
    ASSERT_LT(sample.error, 10);
    ASSERT_NEAR(std::hypot(sample.nx, sample.ny, sample.nz), 1, 1e-6);
    ASSERT_FLOAT_EQ(sample.friction, 0.05F * static_cast<float>(sample.material + 1));
    same_material += sample.material == material ? 1 : 0;
  }
  EXPECT_GT(same_material, 170);
}

TEST_P(Endless, a_miss_has_the_same_bits_in_a_batch_and_knows_what_is_below) {
  testing::SteppedTerrain idle(path_, kDefaultMemory / 16);
  uf_cursor *one = idle.new_cursor(), *many = idle.new_cursor();
  std::array<double, 19> x{}, y{}, z{};
  for (size_t k = 0; k < x.size(); ++k) {
    const Point p = anywhere();
    x[k] = p.x;
    y[k] = p.y;
  }
  auto out = uf::sized<uf_samples>();
  out.z = z.data();
  EXPECT_EQ(uf_query_batch(many, x.size(), x.data(), y.data(), nullptr, &out), UF_COARSE);
  for (size_t k = 0; k < x.size(); ++k) EXPECT_EQ(top_at(one, x[k], y[k]).z, z[k]);
  std::array<uf_sample, 2> surfaces{};
  EXPECT_EQ(uf_query(one, 5e6, 5e6, -1000, surfaces.data()), UF_COARSE | UF_BELOW);
  EXPECT_EQ(uf_query_all(one, -5e6, 5e6, surfaces.data(), surfaces.size()), 1U);
  EXPECT_NEAR(surfaces[0].z, truth(-5e6, 5e6).first, surfaces[0].error);
}

TEST_P(Endless, the_loader_generates_the_same_bits_as_blocking_mode) {
  uf::Cursor loaded = open(UF_MODE_REALTIME).cursor(), blocking = open(UF_MODE_BLOCKING).cursor();
  loaded.wait(1e7, -1e7, 40, 120);
  for (int k = -25; k <= 25; ++k) {
    const uf_sample sample = loaded.query(1e7 + k * 1.01, -1e7 + k * 0.7);
    EXPECT_EQ(sample.status, 0U);
    EXPECT_EQ(sample.z, blocking.query(1e7 + k * 1.01, -1e7 + k * 0.7).z);
  }
}

TEST_P(Endless, ends_at_the_stated_limit) {
  const double limit = kMaxCellsFromOrigin * recipe_.spacing();
  EXPECT_EQ(open(UF_MODE_BLOCKING).cursor().query(limit, -limit).status, 0U);
  for (const int mode : {UF_MODE_BLOCKING, UF_MODE_REALTIME}) {
    const uf::Terrain terrain = open(mode);
    for (const double x : {limit + 1, -limit - 1, 1e300}) {
      const uf_sample sample = terrain.cursor().query(x, 5);
      EXPECT_NE(sample.status & UF_OUTSIDE, 0U);
      EXPECT_NEAR(sample.z, truth(std::copysign(limit, x), 5).first, 10);
    }
    const uf_info info = terrain.info();
    EXPECT_TRUE(info.endless != 0 && info.pages == 0 && std::isnan(info.z_min));
  }
}

TEST_P(Endless, an_unknown_recipe_is_refused_when_opened) {
  TerrainDescription newer = description();
  newer.recipe[0] = 9;
  write(newer);
  for (const int mode : {UF_MODE_BLOCKING, UF_MODE_REALTIME}) {
    auto options = uf::sized<uf_options>();
    options.mode = mode;
    uf_terrain* terrain = nullptr;
    EXPECT_EQ(uf_open(path_.c_str(), &options, &terrain), UF_ERR_VERSION);
    EXPECT_THAT(uf_last_error(), ::testing::HasSubstr("world.ufdb: recipe: it has version 9"));
  }
}

TEST_P(Endless, rays_hit_exactly_or_within_their_error) {
  for (const int mode : {UF_MODE_BLOCKING, UF_MODE_REALTIME}) {
    uf::Cursor cursor = open(mode).cursor();
    for (int k = 0; k < 50; ++k) {
      const Point p = anywhere();
      const uf_ray_hit hit =
          cursor.ray_cast({sizeof(uf_ray), {p.x, p.y, 500}, {0.1, -0.05, -1}, INFINITY, 0, 0});
      ASSERT_EQ(hit.hit, 1);
      ASSERT_EQ(hit.status & ~(mode == UF_MODE_REALTIME ? UF_COARSE : 0), 0U);
      ASSERT_NEAR(hit.point[2], truth(hit.point[0], hit.point[1]).first, hit.error + 1e-6);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(SpacingLevels, Endless, ::testing::Values(-2, 0));

}  // namespace
}  // namespace underfoot::endless_test
