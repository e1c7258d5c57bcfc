// The Bullet adapter with the real Bullet, and its example as docs/guides/bullet.md runs it.
#include "underfoot/bullet.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "adapters/bullet/example/car.hpp"
#include "tests/adapters/two_levels.hpp"
#include "tests/support/program.hpp"

namespace underfoot::testing::bullet_test {
namespace {

using RayResult = btVehicleRaycaster::btVehicleRaycasterResult;

class Bullet : public ::testing::Test {
 protected:
  ScratchDir dir;
  uf::Terrain terrain = TwoLevels::open(dir, 4);
  RayResult result;
};

TEST_F(Bullet, rays_meet_their_own_level_with_either_axis_up) {
  for (const uf::Up up : {uf::Up::y, uf::Up::z}) {
    const auto world = [&](btScalar east, btScalar north, btScalar height) {
      return up == uf::Up::z ? btVector3(east, north, height) : btVector3(east, height, -north);
    };
    uf::BulletRaycaster raycaster(terrain, up);
    for (const btScalar level : {0, 4}) {
      // The ground is at 3 m there.
      const btVector3 point = world(16.01F, 15.98F, 3 + level), along = world(0.1F, 0.2F, -1);
      ASSERT_NE(raycaster.castRay(point - 0.25F * along, point + 0.75F * along, result), nullptr);
      EXPECT_NEAR(result.m_distFraction, 0.25, 1e-4);
      EXPECT_LT(result.m_hitPointInWorld.distance(point), 1e-4);
      EXPECT_LT(result.m_hitNormalInWorld.distance(world(-2, -1, 16).normalized()), 1e-5);
      EXPECT_EQ(raycaster.last_hit().layer, level > 0);
    }
    EXPECT_EQ(raycaster.castRay(world(16, 16, 6), world(16, 16, 5), result), nullptr);
    // A car on its roof does not hang from the deck.
    EXPECT_EQ(raycaster.castRay(world(16, 16, 6.9F), world(16, 16, 8), result), nullptr);
    EXPECT_EQ(raycaster.take_status(), 0);
  }
}

TEST_F(Bullet, a_ray_that_starts_under_the_ground_or_off_it_says_so) {
  uf::BulletRaycaster raycaster(terrain, uf::Up::z);
  for (const btScalar z : {6.8F, 2.8F, -20.0F}) {
    ASSERT_NE(raycaster.castRay({16, 16, z}, {16, 16, z - 1}, result), nullptr);
    EXPECT_EQ(result.m_distFraction, 0);
    EXPECT_EQ(raycaster.take_status(), UF_BELOW);
  }
  for (const btScalar z : {8.0F, 500.0F}) {
    EXPECT_EQ(raycaster.castRay({100, 0, z}, {100, 0, z - 1}, result), nullptr);
    EXPECT_EQ(raycaster.take_status(), UF_OUTSIDE);
  }
}

TEST_F(Bullet, the_nearer_of_the_terrain_and_another_body_wins) {
  struct Plank : btVehicleRaycaster {
    void* castRay(const btVector3&, const btVector3&, RayResult& met) override {
      met.m_distFraction = 0.5F;
      return this;
    }
  } plank;
  uf::BulletRaycaster raycaster(terrain, uf::Up::z, &plank);
  EXPECT_EQ(raycaster.castRay({16, 16, 3.75F}, {16, 16, 2.75F}, result), &plank);
  EXPECT_FALSE(raycaster.last_hit().hit);
  EXPECT_EQ(raycaster.castRay({16, 16, 3.25F}, {16, 16, 2.25F}, result), &raycaster);
  EXPECT_NEAR(result.m_distFraction, 0.25, 1e-5);
}

struct CarState {
  double x, y, z, speed, layer, friction, sinkage;
};

std::filesystem::path compile_crossing(const ScratchDir& dir) {
  const Finished compiled = run_underfoot(
      {"compile", source_path("adapters/bullet/example/crossing.toml"), "-o", dir / "x.ufdb"});
  EXPECT_EQ(compiled.status, 0) << compiled.err;
  return dir / "x.ufdb";
}

/// The example's rows, by stage.
std::map<std::string, std::vector<CarState>> drive_example(const Served& server) {
  const std::filesystem::path program = underfoot_command({}).front();
  const Finished driven = run_process({program.parent_path() / "bullet_drive", server.name()});
  EXPECT_EQ(driven.status, 0) << driven.err;
  EXPECT_EQ(uf::Terrain::attach(server.name()).hazards().patches, 0);

  std::map<std::string, std::vector<CarState>> stages;
  for (const Words& row : csv_rows(driven.out)) {
    if (row.at(0) == "stage") continue;
    const auto cell = [&](size_t i) { return std::stod(row.at(i)); };
    stages[row[0]].push_back({cell(2), cell(3), cell(4), cell(5), cell(6), cell(7), cell(8)});
  }
  return stages;
}

TEST(BulletExample, rests_crosses_both_levels_and_slides_on_ice) {
  const ScratchDir dir;
  const auto stages = drive_example(Served(compile_crossing(dir)));
  constexpr double kGravity = 9.81;
  // The wheel's radius and the spring's length, less what four springs of 20 N/m a kilogram sag.
  constexpr double kRideHeight = 0.35 + 0.4 - kGravity / (4 * 20);
  EXPECT_NEAR(stages.at("rest").back().z, kRideHeight, 0.001);
  EXPECT_NEAR(stages.at("rest").back().x, -75, 0.01);

  std::vector<double> levels;
  for (const CarState& car : stages.at("route")) {
    if (std::abs(car.x) > 4 || std::abs(car.y) > 4) continue;
    EXPECT_NEAR(car.z, 5 * car.layer + kRideHeight, 0.01);
    if (levels.empty() || levels.back() != car.layer) levels.push_back(car.layer);
  }
  EXPECT_EQ(levels, (std::vector<double>{1, 0}));

  for (const auto& [stage, friction] : {std::pair{"asphalt", 0.8}, {"ice", 0.1}}) {
    const CarState first = stages.at(stage).front(), last = stages.at(stage).back();
    const double distance = first.speed * first.speed / (2 * friction * kGravity);
    EXPECT_GT(first.speed, 9);
    EXPECT_EQ(last.friction, friction);
    EXPECT_NEAR(first.y - last.y, distance, 0.05 * distance) << stage;
  }
}

/// The sinkage at which a rolling rigid wheel bears a load, by Bekker's pressure under it and the
/// soil's rebound behind its hub.
double rolling_sinkage(const uf_material& soil, double radius, double width, double load) {
  constexpr double kStep = 1e-4;
  const double k = soil.soil_kc / width + soil.soil_kphi;
  for (int depth = 1;; ++depth) {
    const double z = depth * kStep, peak = k * std::pow(z, soil.soil_n);
    double borne = 2.0 / 3 * width * peak * std::sqrt(2 * radius * peak / soil.soil_stiffness);
    for (int strip = 0;; ++strip) {
      const double x = (strip + 0.5) * kStep,
                   under = z - radius + std::sqrt(radius * radius - x * x);
      if (under <= 0) break;
      borne += width * k * std::pow(under, soil.soil_n) * kStep;
    }
    if (borne >= load) return z;
  }
}

TEST(BulletExample, the_buggy_sinks_and_slips_in_sand_and_mud_and_leaves_ruts) {
  const ScratchDir dir;
  const Served server(compile_crossing(dir), {"--soil", "16M"});
  const auto stages = drive_example(server);
  const CarState paved = stages.at("buggy-asphalt").at(stages.at("buggy-asphalt").size() - 8);
  EXPECT_NEAR(paved.speed, 3, 0.03);
  EXPECT_LT(paved.sinkage, 0.005);

  const uf::Terrain terrain = uf::Terrain::attach(server.name());
  uf::Cursor cursor = terrain.cursor();
  cursor.set_frame(500000, 5400000, 300, 0);
  for (const std::string name : {"sand", "mud"}) {
    const std::vector<CarState>& rows = stages.at("buggy-" + name);
    const CarState middle = rows.at(rows.size() / 2);
    const double expected =
        rolling_sinkage(terrain.material(terrain.find_material(name)), 0.4, 0.25, 1200 * 9.81 / 4);
    EXPECT_NEAR(middle.sinkage, expected, 0.2 * expected) << name;
    EXPECT_LT(middle.speed, 0.99 * paved.speed) << name;
    EXPECT_GT(middle.speed, 0.7 * paved.speed) << name;

    cursor.wait(middle.x, middle.y, 2, 10);
    const uf_sample rut = cursor.query(middle.x, middle.y + 0.8);
    EXPECT_EQ(rut.overlay, UF_DEFORMED) << name;
    // The rear wheel has deepened it.
    EXPECT_GT(-rut.z, middle.sinkage) << name;
    EXPECT_EQ(cursor.query(middle.x, middle.y).z, 0) << name;
  }
}

TEST(BulletExample, each_tyre_grips_as_its_own_ground_does) {
  const ScratchDir dir;
  const uf::Terrain terrain = uf::Terrain::open(compile_crossing(dir));
  auto ice = uf::sized<uf_event>();
  ice.kind = UF_EVENT_PATCH;
  ice.given = UF_GIVEN_BOUNDS;
  std::copy_n(std::array{499900.0, 5400020.0, 500100.0, 5400060.0}.begin(), 4, ice.bounds);
  ice.material = "ice";
  terrain.apply(ice);

  example::Car astride(terrain, {-75, 20, 0.63F});
  astride.step();
  for (const int wheel : {0, 1, 2, 3}) {
    EXPECT_FLOAT_EQ(astride.vehicle().ground(wheel).friction, wheel % 2 == 0 ? 0.1F : 0.8F);
  }

  // For two seconds, the engine pushes for 4 m/s2.
  for (const auto& [y, speed] : {std::pair{10.0F, 8.0}, {40.0F, 2 * 0.1 * 9.81}}) {
    example::Car car(terrain, {-75, y, 0.63F});
    car.hold_speed(50);
    for (int i = 0; i < 1000; ++i) car.step();
    EXPECT_NEAR(car.speed(), speed, 0.02 * speed);
  }
}

}  // namespace
}  // namespace underfoot::testing::bullet_test
