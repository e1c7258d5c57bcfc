// The loader keeps ahead of the vehicles. It is stepped on a simulated clock.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/runtime/stepped_terrain.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/files.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing::look_ahead_test {
namespace {

constexpr double kTick = 0.005;

/// Moves a cursor for one tick, and returns the statuses of its four wheels.
uint32_t drive_tick(uf_cursor* cursor, Point at, Point velocity, bool hints) {
  if (hints) uf_cursor_hint(cursor, at.x, at.y, velocity.x, velocity.y);
  uint32_t status = 0;
  for (const double dx : {-1.4, 1.4}) {
    for (const double dy : {-0.8, 0.8}) {
      uf_sample sample;
      status |= uf_query(cursor, at.x + dx, at.y + dy, INFINITY, &sample);
    }
  }
  return status;
}

uf_sample query(uf_cursor* cursor, double x, double y) {
  uf_sample sample;
  uf_query(cursor, x, y, INFINITY, &sample);
  return sample;
}

void get_ready(SteppedTerrain& terrain, uf_cursor* cursor, Point at, double radius) {
  uf_cursor_prefetch(cursor, at.x, at.y, radius);
  for (int tick = 0; tick < 1000 && uf_cursor_ready(cursor) == 0; ++tick) terrain.run_loader(kTick);
  ASSERT_TRUE(uf_cursor_ready(cursor));
}

class LookAhead : public ::testing::Test {
 protected:
  std::filesystem::path write(std::vector<AnalyticZone> zones, double dzdx = 0.001) const {
    write_database(dir / "terrain.ufdb",
                   {std::move(zones), {{[=](double x, double) { return dzdx * x; }}}});
    return dir / "terrain.ufdb";
  }
  /// 1,600 pages of 8 m.
  std::filesystem::path square() const { return write({{{0, 0, 320, 320}, -3}}); }

  ScratchDir dir;
};

TEST_F(LookAhead, keeps_the_next_60_m_of_a_100_km_strip_resident_in_a_tenth_of_its_size) {
  const uint64_t budget = 1563 * sizeof(Sheet) / 10;
  SteppedTerrain terrain(write({{{0, 0, 100000, 60}}}), budget, 2);
  uf_cursor* cursor = terrain.new_cursor();
  get_ready(terrain, cursor, {10, 30}, 70);
  for (int tick = 0; tick < 66000; ++tick) {
    const double x = 10 + 1.5 * tick;
    ASSERT_EQ(drive_tick(cursor, {x, 30}, {30, 0}, true), 0U) << x;
    ASSERT_TRUE(terrain.view().slots.find(PageKey{0, static_cast<int>(x + 60) / 64, 0}.packed()))
        << x;
    terrain.run_loader(0.05);
  }
  EXPECT_EQ(query(cursor, 99000, 30).status, 0U);
  EXPECT_NEAR(query(cursor, 99000, 30).z, 99, 1e-4);
  EXPECT_LE(terrain.health().memory, budget);
  EXPECT_EQ(terrain.health().pages_late, 0U);
  EXPECT_LE(terrain.health().pages_loaded, 1563U);
}

TEST_F(LookAhead, serves_a_standing_vehicle_as_well_as_a_moving_one) {
  SteppedTerrain terrain(write({{{0, 0, 30000, 60}}}, 0.01), 2 << 20);
  uf_cursor *moving = terrain.new_cursor(), *standing = terrain.new_cursor();
  EXPECT_EQ(query(moving, 100, 30).status, unsigned{UF_COARSE});
  EXPECT_EQ(query(standing, 20000, 30).status, unsigned{UF_COARSE});
  terrain.run_loader(0.01);
  EXPECT_EQ(terrain.health().pages_late, 2U);
  EXPECT_EQ(query(moving, 100, 30).status, 0U);
  EXPECT_NEAR(query(moving, 100, 30).z, 1, 1e-4);
  for (int tick = 0; tick < 4000; ++tick) {
    drive_tick(moving, {100 + 2.5 * tick, 30}, {50, 0}, true);
    terrain.run_loader(0.05);
  }
  EXPECT_GT(terrain.health().pages_evicted, 50U);
  EXPECT_EQ(query(standing, 20000, 30).status, 0U);
  EXPECT_NEAR(query(standing, 20000, 30).z, 200, 1e-4);
}

TEST_F(LookAhead, follows_turns_and_sudden_reversals_with_and_without_hints) {
  const auto path = square();
  for (const bool hints : {true, false}) {
    SteppedTerrain terrain(path, 10 << 20, kDefaultHorizon, 2e-3);
    uf_cursor* cursor = terrain.new_cursor();
    double angle = 0;
    get_ready(terrain, cursor, {290, 160}, 15);
    for (int tick = 0; tick < 8000; ++tick) {
      const double speed = tick / 2500 % 2 == 0 ? 50 : -50;
      angle += speed * kTick / 130;
      const Point at{160 + 130 * std::cos(angle), 160 + 130 * std::sin(angle)};
      ASSERT_EQ(drive_tick(cursor, at, {-speed * std::sin(angle), speed * std::cos(angle)}, hints),
                0U)
          << "tick " << tick << ", hints " << hints;
      terrain.run_loader(kTick);
    }
    EXPECT_GT(terrain.health().pages_evicted, 1000U);
  }
}

TEST_F(LookAhead, measures_the_velocity_when_there_are_no_hints_or_they_are_too_slow) {
  SteppedTerrain terrain(write({{{0, 0, 3000, 60}}}), 2 << 20);
  uf_cursor *silent = terrain.new_cursor(), *hurried = terrain.new_cursor();
  for (int tick = 0; tick < 400; ++tick) {
    drive_tick(silent, {2900 - 40 * kTick * tick, 30}, {}, false);
    drive_tick(hurried, {200 * kTick * tick, 30}, {20, 0}, true);
    terrain.run_loader(kTick);
  }
  EXPECT_NEAR(terrain.view().reports[0].vx.get(), -40, 2);
  EXPECT_NEAR(terrain.view().reports[1].vx.get(), 200, 10);
}

TEST_F(LookAhead, walks_the_zones_of_a_fine_road_through_coarse_ground) {
  std::vector<AnalyticZone> zones;
  for (int piece = 0; piece < 100; ++piece) {
    const double x = 4 * piece, y = 100 + std::round(30 * std::sin(x / 150));
    zones.push_back({{x, 0, x + 4, y - 3}, 4});
    zones.push_back({{x, y - 3, x + 4, y + 3}, -6});
    zones.push_back({{x, y + 3, x + 4, 200}, 4});
  }
  SteppedTerrain terrain(write(zones), 16 << 20);
  uf_cursor* cursor = terrain.new_cursor();
  get_ready(terrain, cursor, {5, 101}, 10);
  for (int tick = 0; tick < 1500; ++tick) {
    const double x = 5 + 50 * kTick * tick;
    ASSERT_EQ(
        drive_tick(cursor, {x, 100 + 30 * std::sin(x / 150)}, {50, 10 * std::cos(x / 150)}, true),
        0U)
        << x;
    terrain.run_loader(kTick);
  }
  EXPECT_GT(terrain.health().pages_evicted, 1000U);
}

TEST_F(LookAhead, a_greedy_cursor_does_not_starve_a_modest_one) {
  SteppedTerrain terrain(square(), 3 << 20);
  uf_cursor *greedy = terrain.new_cursor(), *modest = terrain.new_cursor();
  get_ready(terrain, modest, {20, 20}, 5);
  for (int tick = 0; tick < 2000; ++tick) {
    uf_cursor_hint(greedy, 160 + tick % 100, 200, 900, 300);
    uf_cursor_prefetch(greedy, 200, 200, 50 + tick);
    ASSERT_EQ(drive_tick(modest, {20 + 20 * kTick * tick, 20}, {20, 0}, true), 0U) << tick;
    terrain.run_loader(kTick);
  }
  EXPECT_GE(terrain.view().reports[1].pages_wanted.get(), terrain.health().slots / 2);
}

TEST_F(LookAhead, a_convoy_shares_its_pages) {
  SteppedTerrain terrain(square(), 3 << 20);
  std::vector<uf_cursor*> convoy(30);
  for (uf_cursor*& cursor : convoy) {
    cursor = terrain.new_cursor();
    get_ready(terrain, cursor, {100, 100}, 25);
  }
  for (uf_cursor* cursor : convoy) EXPECT_EQ(query(cursor, 100, 124).status, 0U);
}

TEST_F(LookAhead, a_prefetched_disc_makes_a_teleport_exact_and_is_let_go_afterwards) {
  SteppedTerrain terrain(square(), 4 << 20);
  uf_cursor* cursor = terrain.new_cursor();
  EXPECT_TRUE(uf_cursor_ready(cursor));
  get_ready(terrain, cursor, {20, 20}, 5);
  uf_cursor_prefetch(cursor, 280, 280, 20);
  EXPECT_FALSE(uf_cursor_ready(cursor));
  for (int tick = 0; tick < 1000; ++tick) {
    uf_cursor_prefetch(cursor, 280, 280, 20);
    ASSERT_EQ(drive_tick(cursor, {20 + 40 * kTick * tick, 20}, {40, 0}, true), 0U);
    terrain.run_loader(kTick);
  }
  ASSERT_TRUE(uf_cursor_ready(cursor));
  for (int degrees = 0; degrees < 360; ++degrees) {
    const double angle = degrees * std::numbers::pi / 180;
    ASSERT_EQ(query(cursor, 280 + 20 * std::cos(angle), 280 + 20 * std::sin(angle)).status, 0U);
  }
  for (int tick = 0; tick < 1000; ++tick) {
    ASSERT_EQ(drive_tick(cursor, {280 - 40 * kTick * tick, 280}, {-40, 0}, true), 0U);
    terrain.run_loader(kTick);
  }
  EXPECT_FALSE(uf_cursor_ready(cursor));
  EXPECT_FALSE(terrain.view().slots.find(PageKey{-3, 36, 36}.packed()));
  get_ready(terrain, cursor, {280, 280}, 20);
}

TEST_F(LookAhead, hints_and_discs_are_in_the_cursors_frame) {
  SteppedTerrain terrain(square(), 4 << 20);
  uf_cursor* cursor = terrain.new_cursor();
  uf_cursor_set_frame(cursor, 300, 20, 0, std::numbers::pi / 2);
  get_ready(terrain, cursor, {10, 100}, 3);
  EXPECT_EQ(drive_tick(cursor, {10, 100}, {30, 0}, true), 0U);
  terrain.run_loader(0.1);
  EXPECT_NEAR(terrain.view().reports[0].vy.get(), 30, 1e-9);
  EXPECT_TRUE(terrain.view().slots.find(PageKey{-3, 200 / 8, 80 / 8}.packed()));
}

TEST_F(LookAhead, waiting_tells_a_time_out_from_too_little_memory) {
  SteppedTerrain terrain(square(), 3 << 20);
  uf_cursor* cursor = terrain.new_cursor();
  EXPECT_EQ(uf_cursor_wait(cursor, 100, 100, 10, 0), UF_ERR_TIMEOUT);
  terrain.run_loader(0.1);
  EXPECT_EQ(uf_cursor_wait(cursor, 100, 100, 10, 0), UF_OK);
  EXPECT_EQ(uf_cursor_wait(cursor, 100, 100, -1, 0), UF_ERR_ARGUMENT);

  auto options = uf::sized<uf_options>();
  options.mode = UF_MODE_REALTIME;
  options.memory = 3 << 20;
  uf::Cursor threaded = uf::Terrain::open(dir / "terrain.ufdb", options).cursor();
  for (const double radius : {60.0, 1e9, double{INFINITY}}) {
    EXPECT_EQ(uf_cursor_wait(threaded.get(), 100, 100, radius, 100), UF_ERR_MEMORY);
    EXPECT_THAT(uf_last_error(), ::testing::HasSubstr("smaller radius"));
  }
  EXPECT_EQ(uf_cursor_wait(threaded.get(), -50, 100, 20, 100), UF_OK);
  EXPECT_EQ(threaded.query(-50, 119).status, unsigned{UF_OUTSIDE});
}

}  // namespace
}  // namespace underfoot::testing::look_ahead_test
